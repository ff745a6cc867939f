"""What a few trial calls found out about an endpoint."""

from typing import Literal

from pydantic import BaseModel, Field

Topic = Literal["answer", "usage", "fields", "streaming", "session", "judge"]
Verdict = Literal["ok", "warning", "failed"]


class Finding(BaseModel):
    topic: Topic
    status: Verdict
    detail: str = Field(description="What was seen, and what to do about it. It never quotes a reply.")


class Check(BaseModel):
    endpoint: str
    ok: bool = Field(description="Whether the endpoint can be evaluated. Warnings leave it true.")
    findings: list[Finding]
