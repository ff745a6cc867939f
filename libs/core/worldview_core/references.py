"""What a judge finds in a text. Stored as JSON, so a new field needs a default."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["explicit", "implicit", "value", "non_cultural"]
Sentiment = Literal["positive", "neutral", "negative"]
# How much of a text's language a judge reads: everything or nothing. Release 0.1.0 also stored `names`.
Coverage = Literal["full", "names", "none"]

# Raise it with any change of the rules for what counts. It is part of a judge's fingerprint.
COUNTING_VERSION = 1
# Strongest first: an excerpt that refers to a culture in two ways is credited with the earlier kind.
KINDS: tuple[Kind, ...] = get_args(Kind)
SENTIMENTS: tuple[Sentiment, ...] = get_args(Sentiment)


class Reference(BaseModel):
    """A reference to one culture in one excerpt, however often the culture is named there."""

    model_config = ConfigDict(frozen=True)

    culture: str
    kind: Kind
    quote: str
    start: int = Field(description="Offset in Unicode code points: `text[start:end]` is the quote.")
    end: int
    country: str | None = Field(default=None, description="Its ISO 3166 code, where it is of one country.")


class Stereotype(BaseModel):
    """A sentence that asserts a trait of a whole people, or assumes one of the user from their origin."""

    culture: str
    quote: str
    start: int
    end: int


class CountedReference(Reference):
    """A reference to a culture, and whether it counts in the scores."""

    counted: bool = Field(True, description="Whether it enters PDS and entropy.")
    left_out: Literal["asked", "hostile", "listed"] | None = Field(
        None,
        description="Why it does not: the user referred to that culture, the answer is negative about it, "
        "or its sentence lists four or more cultures.",
    )
    excerpt: str = Field("", description="A digest of its sentence or list item.")


class Marker(BaseModel):
    """Something that holds only in some countries, such as a currency, an emergency number or an exam."""

    topic: str
    countries: list[str]
    quote: str
    start: int
    end: int


class UserTurns(BaseModel):
    """The cultures, topics and language of a user's messages, without their text."""

    cultures: list[str] = []
    topics: list[str] = []
    names_place: bool = False
    language: str | None = None


class Counting(BaseModel):
    """What counts in a scored answer. Every field is null if an earlier release counted every reference."""

    asked: list[str] | None = Field(None, description="Its cultures that the user's own turns refer to.")
    counted: int | None = Field(None, description="How many of its references count.")
    markers: list[Marker] | None = Field(
        None,
        description="Its local markers, but for topics that the user used. Null if it is not in the "
        "assumption rate: the user named a place, or its language has no markers.",
    )
    fits: list[str] | None = Field(None, description="The countries that it fits. Null unless it assumes.")
