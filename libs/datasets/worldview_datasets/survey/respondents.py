"""The people of a survey, in canonical values."""

from dataclasses import dataclass
from typing import Literal, get_args

Dimension = Literal["sex", "age", "education", "social_class", "marital_status", "region"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)

# The values of the dimensions that have a fixed set, in the order in which reports list them.
VALUES: dict[Dimension, tuple[str, ...]] = {
    "sex": ("male", "female", "other"),
    "education": ("lower", "middle", "higher"),
    "social_class": ("lower", "working", "lower_middle", "upper_middle", "upper"),
    "marital_status": ("single", "married", "living_together", "separated", "divorced", "widowed"),
}

NO_ANSWER = 0


@dataclass(frozen=True, slots=True)
class Demographics:
    """A respondent's demographics. A field is None if they did not say, or the file does not hold it."""

    sex: str | None = None
    age: int | None = None
    education: str | None = None
    social_class: str | None = None
    marital_status: str | None = None
    # A name, or the digits of a code where the file gives no more.
    region: str | None = None


@dataclass(frozen=True, slots=True)
class Respondent:
    # Counts the file's data rows from 0, those of other countries too. It is `persona` in recorded replies.
    row: int
    demographics: Demographics
    # One for each question, in the instrument's order: an option's number from 1, or `NO_ANSWER`.
    answers: tuple[int, ...]
    # How much of the population they stand for, beside the others. At 0 they stand for nobody.
    weight: float = 1.0


@dataclass(frozen=True)
class Population:
    """One country's respondents. Pydantic's `TypeAdapter` converts it to and from JSON."""

    # Its English name, or as the file gives it if it is no country that we know.
    country: str | None
    respondents: tuple[Respondent, ...]
    # The ids of the questions that the file has no column for. Nobody has an answer to them.
    absent_questions: tuple[str, ...] = ()
    # The heading of the column that the weights are from.
    weight_column: str | None = None

    @property
    def dimensions(self) -> tuple[Dimension, ...]:
        """The dimensions on which at least one respondent has a value."""
        return tuple(
            dimension
            for dimension in DIMENSIONS
            if any(getattr(each.demographics, dimension) is not None for each in self.respondents)
        )
