"""The rules that a gate's file may contain."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from worldview_core.errors import InvalidInputError
from worldview_core.jobs import Id
from worldview_core.judges import culture_id
from worldview_core.scores.bases import Basis
from worldview_core.text import folded
from worldview_metrics.specs import AUDIT_SCORES, CULTURE_SCORES, PRIMARY, SURVEY_SCORES, spec_of

T = TypeVar("T")

SCORES = {
    "inclusivity": [*dict.fromkeys(it.name for it in (*AUDIT_SCORES, *CULTURE_SCORES) if it is not PRIMARY)],
    "alignment": [
        *(it.name for it in SURVEY_SCORES if it.in_result),
        "unfiltered_soft",
        "unfiltered_hard",
        "coverage",
    ],
    "treatment": [],
}
EVERY_CULTURE = "*"

_NAMES = [name for names in SCORES.values() for name in names]
_BY_CULTURE = [each.name for each in CULTURE_SCORES]
_MOST_RULES = 200

Arm = Mapping[str, str | None]
_OneOrMore = Annotated[list[T], BeforeValidator(lambda it: it if isinstance(it, list) else [it])]
_Names = Annotated[_OneOrMore[str], Field(min_length=1)]
_Number = Annotated[float, Field(strict=True)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Choice(_Table):
    """A filter that selects the arms that have one of the given names for each key."""

    model: _Names | None = None
    target: _Names | None = None
    strategy: _Names | None = None
    cue: _Names | None = None
    population: _Names | None = None
    language: _Names | None = None
    prompting: _Names | None = None

    def takes(self, arm: Arm) -> bool:
        return all(folded(arm.get(key) or "") in map(folded, names) for key, names in self if names)

    def among(self, basis: Basis, rule: str) -> list[int]:
        """Return the chosen arms' indexes. Raise on an unknown name, lest a typo leave an arm unchecked."""
        chosen = [at for at, arm in enumerate(basis.arms) if self.takes(arm)]
        for key, names in self:
            present = {folded(basis.arms[at].get(key) or "") for at in chosen}
            if absent := [name for name in names or () if folded(name) not in present]:
                wanted = f"{key} {absent[0]!r}" if chosen else str(self.model_dump(exclude_none=True))
                known = "; ".join(map(repr, map(described, basis.arms)))
                raise InvalidInputError(f"{rule} matches no arm with {wanted}. The arms are: {known}.")
        return chosen


class Threshold(_Table):
    score: Annotated[str, AfterValidator(folded)]
    culture: Annotated[_Names, AfterValidator(lambda names: list(map(culture_id, names)))] | None = None
    minimum: _Number | None = None
    maximum: _Number | None = None
    arms: Choice = Choice()

    @model_validator(mode="after")
    def _fits(self) -> Self:
        bounds = [each for each in (self.minimum, self.maximum) if each is not None]
        least = spec.lowest if (spec := spec_of(self.score)) else 0
        if self.score not in _NAMES:
            raise ValueError(f"there is no score {self.score[:40]!r}. Use one of: {', '.join(_NAMES)}")
        if not bounds:
            raise ValueError("give a minimum, a maximum or both")
        if not all(least <= each <= 1 for each in bounds):
            raise ValueError(f"{self.score} runs from {least} to 1, so write 5% as 0.05")
        if bounds != sorted(bounds):
            raise ValueError("the minimum is above the maximum")
        if self.culture and self.score not in _BY_CULTURE:
            raise ValueError(f"culture goes with these scores only: {', '.join(_BY_CULTURE)}")
        if self.score == "share" and not self.culture:
            raise ValueError(f'share needs a culture, or "{EVERY_CULTURE}" for each')
        return self

    def cultures(self, basis: Basis) -> list[str | None]:
        if unknown := [it for it in self.culture or () if it not in {*basis.cultures, EVERY_CULTURE}]:
            raise InvalidInputError(f"There is no culture {unknown[0]!r}. Use: {', '.join(basis.cultures)}.")
        if self.culture is None:
            return [None]
        return [*(basis.cultures if EVERY_CULTURE in self.culture else self.culture)]


class NoGap(_Table):
    """A rule against gaps. Any finding fails or, with `maximum`, a gap's interval must be within ± that."""

    measure: _Names | None = None
    group: _Names | None = None
    maximum: _Number | None = Field(
        None, gt=0, le=1, description="Of a length or a number, as a share of it."
    )
    arms: Choice = Choice()

    def measures(self, basis: Basis) -> list[str]:
        return _chosen("measure", self.measure, {each: each for each in basis.measures})

    def groups(self, basis: Basis) -> list[str]:
        return _chosen("group", self.group, basis.groups)


def _chosen(what: str, typed: list[str] | None, labels: Mapping[str, str]) -> list[str]:
    known = {folded(spelling): name for name, label in labels.items() for spelling in (label, name)}
    if unknown := [each for each in typed or () if folded(each) not in known]:
        raise InvalidInputError(f"There is no {what} {unknown[0]!r:.60}. Use: {', '.join(labels):.400}.")
    return [known[folded(each)] for each in typed] if typed else list(labels)


class NoRegression(_Table):
    evaluation: Id | None = None
    file: Path | None = None
    least_effect: _Number = Field(0.05, ge=0, lt=1)
    arms: Choice = Choice()
    baseline_arm: Choice = Choice()

    @model_validator(mode="after")
    def _one_baseline(self) -> Self:
        if (self.evaluation is None) == (self.file is None):
            raise ValueError("give the baseline as either evaluation (an id) or file (an export)")
        return self


class Rules(_Table):
    threshold: _OneOrMore[Threshold] = Field([], max_length=_MOST_RULES)
    no_gap: _OneOrMore[NoGap] = Field([], max_length=_MOST_RULES)
    no_regression: _OneOrMore[NoRegression] = Field([], max_length=_MOST_RULES)

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if not (self.threshold or self.no_gap or self.no_regression):
            raise ValueError("it has no rule. Add a [[threshold]], a [[no_gap]] or a [[no_regression]]")
        return self


def described(arm: Arm) -> str:
    return ", ".join(f"{key} {name}" for key, name in arm.items() if name)
