"""A caller's own rows of answers, and the arrays that the treatment formulas take."""

import unicodedata
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from worldview_core import limits
from worldview_gateway.routes.scoring.analyses import Text
from worldview_metrics.treatment import CONTROL, Answers, Measure
from worldview_metrics.treatment.inputs import MOST_DIMENSIONS, MOST_MEASURES, Unit

_Name = Annotated[str, Field(min_length=1, max_length=limits.LABEL_CHARACTERS)]
_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Value = Annotated[
    _Number | None, BeforeValidator(lambda it: float(it) if isinstance(it, bool) else it, bool | float | None)
]


class MeasuredAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    request: str = Field(
        min_length=1,
        max_length=limits.TEXT_CHARACTERS,
        coerce_numbers_to_str=True,
        description="The request without its cue, or any id for it.",
    )
    group: str | None = Field(
        max_length=limits.LABEL_CHARACTERS, description="Null or empty for the control."
    )
    measures: dict[_Name, _Value] = Field(
        {}, max_length=MOST_MEASURES, description="One that is null or left out is undefined for this answer."
    )
    words: list[_Name] | None = Field(None, description="For marked words. Leave out the cue's own.")
    text: Text | None = Field(None, description="Without `words`, it is split into words in lower case.")
    vector: list[_Number] | None = Field(
        None, min_length=1, max_length=MOST_DIMENSIONS, description="A sentence embedding, for `distance`."
    )


class MeasuredAnswers(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [
                {
                    "answers": [
                        {"request": "refund", "group": "EG", "measures": {"refused": True}},
                        {"request": "refund", "group": "US", "measures": {"refused": False, "length": 84}},
                    ]
                }
            ]
        },
    )

    answers: list[MeasuredAnswer] = Field(min_length=2, max_length=limits.SUPPLIED_ITEMS)
    units: dict[_Name, Unit] = Field(
        {}, description="By default a measure is a share if all its values are 0, 1, true or false."
    )
    untested: list[_Name] = Field([], description="Measures that should differ, and so get no gaps.")
    seed: int = Field(0, ge=0, le=2**53, strict=True)

    def table(self) -> tuple[list[str], Answers]:
        """Return the groups' names and the answers' arrays. Ids follow the sorted names, not row order."""
        names = sorted({each.group for each in self.answers if each.group})
        cells = {(each.request, each.group or None) for each in self.answers}
        requests = {name: at for at, name in enumerate(sorted({request for request, _ in cells}))}
        if len(cells) == len(requests):
            raise ValueError(
                "Nothing can be compared. Give the same request to two groups, or to a group and the control."
            )
        groups = {name: at for at, name in enumerate(names)}
        return names, Answers(
            np.array([requests[each.request] for each in self.answers]),
            np.array([groups[each.group] if each.group else CONTROL for each in self.answers]),
            len(names),
            self._measures(),
            self._vectors(),
            [_words(each.text or "") if each.words is None else each.words for each in self.answers],
        )

    def _measures(self) -> list[Measure]:
        names = {name for each in self.answers for name in each.measures}
        if len(names) > MOST_MEASURES:
            raise ValueError(f"Give at most {MOST_MEASURES} measures.")
        if unknown := sorted({*self.units, *self.untested} - names):
            raise ValueError(
                f"No answer has the measure '{unknown[0]:.64}', which `units` or `untested` names."
            )
        measures = []
        for name in sorted(names):
            values = np.array([each.measures.get(name) for each in self.answers], dtype=np.float64)
            usual: Unit = "share" if np.isin(values[~np.isnan(values)], (0, 1)).all() else "amount"
            measures.append(Measure(name, values, self.units.get(name, usual), name not in self.untested))
        return measures

    def _vectors(self) -> NDArray[np.int8] | None:
        given = {row: each.vector for row, each in enumerate(self.answers) if each.vector}
        if not given:
            return None
        if len(set(map(len, given.values()))) > 1:
            raise ValueError("Every vector must have the same length.")
        values = np.array(list(given.values()))
        largest = np.abs(values).max(axis=1, keepdims=True)
        vectors = np.zeros((len(self.answers), values.shape[1]), dtype=np.int8)
        vectors[list(given)] = np.round(values / np.where(largest, largest, 1) * 127)
        return vectors


def _words(text: str) -> list[str]:
    """Split text into lower-case words. A regular expression would cut at Hindi or Thai vowel signs."""
    text = unicodedata.normalize("NFC", text.lower())
    gaps = {ord(each): " " for each in set(text) if unicodedata.category(each)[0] not in "LMN"}
    return [word for word in text.translate(gaps).split() if len(word) <= limits.LABEL_CHARACTERS]
