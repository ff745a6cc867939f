"""How to reach a chatbot or a judge model."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    StringConstraints,
    model_validator,
)

from worldview_core import limits
from worldview_core.chatbots.slots import (
    ANY_SLOT,
    CREDENTIAL_NAME,
    NAMED_CREDENTIAL,
    SLOTS_OF,
    children,
    slots_in,
)

NAME_PATTERN = r"^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$"
PRINTABLE = r"^[^\x00-\x1f\x7f]*$"


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\x00-\x20\x7f]", url):
        raise ValueError("must be an http:// or https:// URL")
    if "@" in parts.netloc:
        raise ValueError("must not hold a user name or password; name a credential instead")
    return url


def _checked_credential(name: str) -> str:
    if not re.fullmatch(CREDENTIAL_NAME, name):
        raise ValueError(
            "must be a secret's name (up to 40 letters, digits, '-' or '_'), never the secret itself"
        )
    return name


def _checked_depth(body: object) -> object:
    level = [body]
    for _ in range(limits.TEMPLATE_DEPTH + 1):
        level = [child for node in level for child in children(node)]
    if level:
        raise ValueError(f"must not be nested over {limits.TEMPLATE_DEPTH} deep")
    return body


def _checked_size(body: object) -> object:
    if len(json.dumps(body, ensure_ascii=False, allow_nan=False).encode()) > limits.TEXT_CHARACTERS:
        raise ValueError(f"must not be over {limits.TEXT_CHARACTERS:,} bytes")
    return body


Body = Annotated[
    dict[str, JsonValue] | list[JsonValue], BeforeValidator(_checked_depth), AfterValidator(_checked_size)
]
Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]
Label = Annotated[str, StringConstraints(min_length=1, max_length=limits.LABEL_CHARACTERS, pattern=PRINTABLE)]
Url = Annotated[str, StringConstraints(max_length=2000), AfterValidator(_checked_url)]
HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,100}$")]
HeaderValue = Annotated[str, StringConstraints(pattern=r"^[\x20-\x7e]*$", max_length=4000)]


class OAuth(BaseModel):
    """OAuth 2.0's client credentials grant. The endpoint's `credential` names the client's secret."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    token_url: Url
    client_id: Label
    scope: HeaderValue | None = None
    audience: HeaderValue | None = None
    client_authentication: Literal["basic", "post"] = Field(
        "basic", description="Whether the client's id and secret go in a header or in the form."
    )


class SessionSpec(BaseModel):
    """How a stateful chatbot gives each conversation an id, which fills `{{session}}`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    url: Url | None = Field(None, description="A POST here opens a session. Unset, the first message does.")
    body: Body | None = Field(None, description="Of that POST; `{}` unless set.")
    id_path: Label | None = Field(
        None, description="JSONPath to the id, in the reply that opens the session."
    )
    cookie: Label | None = Field(None, description="The name of the cookie that holds the id, if one does.")

    @model_validator(mode="after")
    def _gives_an_id(self) -> Self:
        if (self.id_path is None) == (self.cookie is None):
            raise ValueError("give either id_path or cookie, to say where the session's id is")
        if self.body is not None and self.url is None:
            raise ValueError("body goes with url, to which it is sent")
        return self


class _Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    credential: Annotated[str, AfterValidator(_checked_credential)] | None = Field(
        None, description="The name of a secret that the generation service holds; never the secret."
    )
    oauth: OAuth | None = None
    max_concurrency: int = Field(8, ge=1, le=limits.CONCURRENCY)
    requests_per_minute: float | None = Field(None, ge=0.1)
    timeout_seconds: float = Field(120, gt=0, le=3600, description="For one whole reply.")
    tokens_per_minute: float | None = Field(None, ge=1, description="Input and output together.")
    input_price: float | None = Field(None, ge=0, le=10**9, description="Of a million tokens.")
    output_price: float | None = Field(None, ge=0, le=10**9)

    @model_validator(mode="after")
    def _both_prices_or_neither(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, or neither")
        return self

    @property
    def priced(self) -> bool:
        return self.input_price is not None

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6

    @model_validator(mode="after")
    def _oauth_has_a_secret(self) -> Self:
        if self.oauth and self.credential is None:
            raise ValueError("oauth needs a credential, which names the client's secret")
        return self


class ModelSpec(_Limits):
    """The fields that all model APIs share: a base URL, a model's name and sampling settings."""

    type: str
    base_url: Url
    model: Label
    provider: Name | None = Field(None, description="Such as `azure`, where the URL does not show it.")
    stream: bool = False
    max_tokens: int | None = Field(None, ge=1, le=10_000_000, description="Not sent unless set.")
    temperature: float | None = Field(None, ge=0, le=2, description="Not sent unless set.")

    @property
    def urls(self) -> dict[str, str]:
        """Every URL that the endpoint calls, by field name."""
        return {"base_url": self.base_url} | ({"token_url": self.oauth.token_url} if self.oauth else {})

    @property
    def templates(self) -> dict[str, Any]:
        """The fields that may contain `{{slots}}`, by name."""
        return {"base_url": self.base_url}

    def with_templates(self, templates: Mapping[str, Any]) -> Self:
        return self.model_copy(update=templates)

    @property
    def takes_profile(self) -> bool:
        """Whether the endpoint can be sent a user's profile outside the user's own messages."""
        return True


class OpenAiSpec(ModelSpec):
    """A server that speaks OpenAI's chat completions protocol."""

    type: Literal["openai"]


class AnthropicSpec(ModelSpec):
    """A server that speaks Anthropic's Messages API, which needs a `max_tokens`: 4,096 unless set."""

    type: Literal["anthropic"]


class ResponsesSpec(ModelSpec):
    """A server that speaks OpenAI's Responses API. It is asked to store nothing."""

    type: Literal["responses"]


class HttpSpec(_Limits):
    """Any chatbot that takes a JSON body by POST."""

    type: Literal["http"]
    url: Url
    body: Body = Field(
        description="`{{prompt}}` stands for the question, and `{{messages}}` for the whole conversation."
    )
    answer_path: Label = Field(description="JSONPath to the answer, or to its piece in each streamed event.")
    headers: dict[HeaderName, HeaderValue] = Field(
        {}, max_length=50, description="`{{credential}}` in a value stands for the credential's secret."
    )
    session: SessionSpec | None = None
    input_tokens_path: Label | None = Field(None, description="JSONPath, for a reply with no usual `usage`.")
    output_tokens_path: Label | None = None
    finish_reason_path: Label | None = Field(None, description="JSONPath to a reason such as `length`.")

    @property
    def urls(self) -> dict[str, str]:
        """Every URL that the endpoint calls, by field name."""
        session, oauth = self.session and self.session.url, self.oauth and self.oauth.token_url
        urls = {"url": self.url, "session.url": session, "token_url": oauth}
        return {field: url for field, url in urls.items() if url}

    @property
    def templates(self) -> dict[str, Any]:
        """The fields that may contain `{{slots}}`, by name."""
        opening = {"session.url": self.session.url, "session.body": self.session.body} if self.session else {}
        own = {"url": self.url, "headers": self.headers, "body": self.body}
        return own | {field: template for field, template in opening.items() if template}

    def with_templates(self, templates: Mapping[str, Any]) -> Self:
        own = {field: each for field, each in templates.items() if "." not in field}
        if self.session:
            opening = {field.partition(".")[2]: each for field, each in templates.items() if "." in field}
            own["session"] = self.session.model_copy(update=opening)
        return self.model_copy(update=own)

    @property
    def paths(self) -> dict[str, str]:
        """Every JSONPath of the endpoint, by field name."""
        own = {field: path for field, path in self if field.endswith("_path") and path}
        return own | (
            {"session.id_path": self.session.id_path} if self.session and self.session.id_path else {}
        )

    @property
    def slots(self) -> set[str]:
        return slots_in(self.templates)

    @property
    def stateful(self) -> bool:
        """Whether the chatbot itself remembers a conversation's earlier turns."""
        return self.session is not None or "conversation" in self.slots

    @property
    def takes_profile(self) -> bool:
        """Whether the endpoint can be sent a user's profile outside the user's own messages."""
        return bool(self.slots & {"profile", "system", "messages"})

    @model_validator(mode="after")
    def _slots_can_be_filled(self) -> Self:
        if not slots_in(self.body) & {"prompt", "messages"}:
            raise ValueError(
                "body needs {{prompt}} or {{messages}} in one of its strings, where the question goes"
            )
        slots = self.slots
        if "credential" in slots - slots_in(self.url) and self.credential is None:
            raise ValueError("{{credential}} is used, but no credential is named")
        if self.session and self.session.id_path and "session" not in slots:
            raise ValueError("url, headers or body needs {{session}}, where the session's id goes")
        return self


EndpointSpec = Annotated[OpenAiSpec | AnthropicSpec | ResponsesSpec | HttpSpec, Field(discriminator="type")]


class Endpoint(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Name
    spec: EndpointSpec

    @property
    def model(self) -> str:
        """The model's name in results. An `http` endpoint has none, so its own name is used."""
        return self.spec.model if isinstance(self.spec, ModelSpec) else self.name


def unfilled_slots(spec: EndpointSpec) -> Iterator[str]:
    """Yield a phrase for each slot that nothing fills. It is no validator, as stored endpoints must load."""
    unknown = set() if isinstance(spec, HttpSpec) and spec.session else {"session"}
    for field, template in spec.templates.items():
        known = set(SLOTS_OF.get(field, ())) - unknown
        for slot in sorted(slots_in(template, ANY_SLOT)):
            if not (NAMED_CREDENTIAL.fullmatch(slot) or slots_in(slot) & known):
                # What follows `credential:` may be a secret that was put there by mistake.
                yield f"{re.sub(':.*', ':…}}', slot):.50} in {field}"
