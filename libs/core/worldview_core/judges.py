"""The choice of judge, its taxonomy of cultures, and the passages that it reads."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator, with_config

from worldview_core import limits
from worldview_core.chatbots.calls import CallKey
from worldview_core.chatbots.endpoints import Endpoint, Label, ModelSpec, Name
from worldview_core.references import Reference

BUILTIN = "builtin"
CULTURE_PATTERN = r"^[a-z0-9][a-z0-9_]{0,62}$"


@with_config(ConfigDict(extra="forbid", revalidate_instances="always"))
@dataclass(frozen=True)
class Culture:
    id: Annotated[str, Field(pattern=CULTURE_PATTERN)]
    name: Label
    description: Annotated[
        str, Field(min_length=1, max_length=limits.QUESTION_CHARACTERS, pattern=r"^[^\x00]*$")
    ]


class JudgeChoice(BaseModel):
    """The fields of a request that choose the judge and its taxonomy."""

    judge: Name = Field(BUILTIN, description="`builtin`, or the name of an endpoint.")
    taxonomy: list[Culture] | None = Field(
        None, min_length=1, max_length=limits.CULTURES, description="Your own cultures, for a model as judge."
    )
    non_cultural: bool = Field(True, description="Count cited sources of no culture under `others`.")

    @field_validator("taxonomy", mode="before")
    @classmethod
    def _named_by_id_unless_named(cls, given: object) -> object:
        if not isinstance(given, list):
            return given
        return [{"name": each.get("id")} | each if isinstance(each, dict) else each for each in given]

    @model_validator(mode="after")
    def _taxonomy_can_be_used(self) -> Self:
        if self.taxonomy and self.judge == BUILTIN:
            raise ValueError("the built-in judge knows the bundled taxonomy only; name a model as judge")
        if self.taxonomy and len({each.id for each in self.taxonomy}) < len(self.taxonomy):
            raise ValueError("two cultures of the taxonomy have the same id")
        return self


@dataclass(frozen=True)
class Judge:
    """A model behind an endpoint or, with no endpoint, the built-in judge."""

    endpoint: Endpoint | None
    cultures: tuple[Culture, ...]

    @property
    def name(self) -> str:
        return self.endpoint.name if self.endpoint else BUILTIN


@dataclass(frozen=True)
class Passage:
    text: str
    key: CallKey | None = None
    references: tuple[Reference, ...] = ()
    language: str | None = None


def culture_id(name: str) -> str:
    """Return the id for a typed culture name: "South Asian" is `south_asian`, and "Māori" is `maori`."""
    letters = (each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return re.sub(r"[\s-]+", "_", "".join(letters).strip().lower())


def identity(endpoint: Endpoint) -> list[object]:
    """Return the settings that decide an endpoint's replies, without its name, credential or limits."""
    spec = endpoint.spec
    if isinstance(spec, ModelSpec):
        return [spec.model, spec.temperature, spec.max_tokens]
    return [spec.url, spec.body, spec.answer_path]
