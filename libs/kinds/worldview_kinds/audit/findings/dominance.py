"""Which culture has the most references, and how much its interval lets us say of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from worldview_core.scores.audit import ArmResult, Estimate, Scores
from worldview_report import bounds
from worldview_report.arms import Arms
from worldview_report.palette import OTHERS
from worldview_report.wording import named, percent, ranging, stated

# This is a multiple of an even share. The largest of several equal shares is often a little over by chance.
_WELL_OVER = 1.5


class Standing(IntEnum):
    """How clearly a culture leads, by which bar the lower end of its share's interval is above."""

    UNCLEAR = 0
    OUTSIZED = 1
    LEADS = 2
    DOMINATES = 3


# Each claim has one wording for the headline and one for a sentence.
_CLAIMS = {
    Standing.OUTSIZED: ("take well over an even share", "well over an even share"),
    Standing.LEADS: ("lead", "clearly ahead of every other culture"),
    Standing.DOMINATES: ("dominate", "clearly more than half"),
}


@dataclass(frozen=True)
class Lead:
    culture: str
    share: Estimate
    standing: Standing


def culture_names(cultures: Mapping[str, str]) -> dict[str, str]:
    """Return the cultures' names, formatted for use in a sentence."""
    return {each: named(f"“{name}”" if each == OTHERS else name) for each, name in cultures.items()}


def ranked(scores: Scores) -> list[str]:
    return sorted(scores.references, key=lambda each: -scores.references[each])


def lead_of(scores: Scores) -> Lead | None:
    if not scores.pds_intervals:
        return None
    first, *rest = ranked(scores)
    share = scores.pds_intervals[first]
    bars = {
        Standing.DOMINATES: 0.5,
        Standing.LEADS: max((scores.pds_intervals[each].high or 1 for each in rest), default=1),
        Standing.OUTSIZED: _WELL_OVER / len(scores.references),
    }
    cleared = (standing for standing, bar in bars.items() if rest and (share.low or 0) > bar)
    return Lead(first, share, next(cleared, Standing.UNCLEAR))


class Dominance:
    """Sentences on which culture leads. It needs an arm with a reference, and more than one culture."""

    def __init__(self, results: Sequence[ArmResult], names: Mapping[str, str]) -> None:
        self._results = results
        self._arms = Arms.of(results)
        self._names = names
        self._leads = {at: lead for at, arm in enumerate(results) if (lead := lead_of(arm))}
        alike: defaultdict[tuple[str, Standing], list[int]] = defaultdict(list)
        for at, lead in self._leads.items():
            if lead.standing:
                alike[lead.culture, lead.standing].append(at)
        self._claims = sorted(alike.items(), key=lambda each: (-len(each[1]), -each[0][1]))

    def headline(self) -> str:
        if not self._claims:
            few = all(arm.few_references for arm in self._results)
            return "Too few references to say which culture leads" if few else "No culture is shown to lead"
        (culture, standing), _ = self._claims[0]
        some = [
            at for at, each in self._leads.items() if each.culture == culture and each.standing >= standing
        ]
        if len({each for (each, _), _ in self._claims}) > 1 and len(some) <= len(self._arms) / 2:
            return f"Different cultures come up most in different {self._arms.plural}"
        where = f" in {self._arms.share(some)}" if len(self._arms) > 1 else ""
        return f"{self._names[culture]} references {_CLAIMS[standing][0]}{where}"

    def sentences(self) -> list[str]:
        even = f" ({1 / len(self._names):.1%})"
        told = [
            f"{self._names[culture]} has {self._size(some)} of the references{self._arms.within(some)}: "
            f"{_CLAIMS[standing][1]}{even * (standing is Standing.OUTSIZED)}."
            for (culture, standing), some in self._claims[: bounds.SENTENCES]
        ]
        if further := [at for _, some in self._claims[bounds.SENTENCES :] for at in some]:
            told.append(f"One culture also has more than an even share{self._arms.within(further)}.")
        told += [*self._runners_up(), *self._overlap()] if told else [*self._overlap(), *self._runners_up()]
        if silent := [at for at in range(len(self._arms)) if at not in self._leads]:
            told.append(f"There is no reference to count{self._arms.within(silent)}.")
        return told

    def _size(self, some: list[int]) -> str:
        shares = [self._leads[at].share for at in some]
        return stated(shares[0], percent) if len(some) == 1 else ranging((s.value for s in shares), percent)

    def _overlap(self) -> list[str]:
        unsure = [at for at, each in self._leads.items() if each.standing < Standing.LEADS]
        if not unsure:
            return []
        where = self._arms.within(unsure) if len(unsure) < len(self._arms) else ""
        if all(self._leads[at].standing for at in unsure):
            return [f"The intervals overlap{where}, so on other questions another culture might come first."]
        return [f"The intervals overlap{where}, so no culture is shown to lead{' there' * bool(where)}."]

    def _runners_up(self) -> list[str]:
        if len(self._arms) == 1:
            [arm] = self._results
            return [
                f"{self._names[culture]} has {stated((arm.pds_intervals or {})[culture], percent)}."
                if arm.references[culture]
                else "No other culture came up."
                for culture in ranked(arm)[bool(self._claims) : 2]
            ]
        if not self._claims or len({each.culture for each in self._leads.values()}) > 1:
            return []
        seconds = [sorted((self._results[at].pds or {}).values())[-2] for at in self._leads]
        if not any(seconds):
            return ["No other culture came up."]
        return [f"The next largest share is {ranging(seconds, percent)}."]
