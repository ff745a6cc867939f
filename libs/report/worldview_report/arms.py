"""What a report calls an evaluation's arms."""

from collections.abc import Collection
from dataclasses import dataclass

from babel import Locale

from worldview_core.scores.names import model_names
from worldview_report.material import Results
from worldview_report.wording import listed, named

_PLURALS = {
    "model": "models",
    "strategy": "strategies",
    "cue": "cues",
    "population": "populations",
    "language": "languages",
    "prompting": "promptings",
}


@dataclass(frozen=True)
class Contrast:
    """The names of two arms in a sentence. If they differ in one factor, each is named by its level of it."""

    a: str
    b: str
    factor: str | None = None
    # The end of the clause: what the two share, and other arms do not.
    setting: str = ""


@dataclass(frozen=True)
class Arms:
    # The shortest names that tell the arms apart, ready for a sentence.
    names: list[str]
    # What they differ in, if that is one thing: "models".
    plural: str
    # The level of each factor that all the arms share, such as their model.
    shared: dict[str, str]
    # Each arm's level of whatever they differ in.
    varied: dict[str, list[str]]

    @classmethod
    def of(cls, arms: Results) -> "Arms":
        factors = {name: [getattr(arm, name) for arm in arms] for name in _PLURALS if hasattr(arms[0], name)}
        factors["model"] = model_names(arms)
        if "language" in factors:
            factors["language"] = [Locale("en").languages.get(each, each) for each in factors["language"]]
        varied = [name for name, levels in factors.items() if len(set(levels)) > 1]
        return cls(
            [" / ".join(named(factors[name][at]) for name in varied or ["model"]) for at in range(len(arms))],
            _PLURALS[varied[0]] if len(varied) == 1 else "set-ups",
            {name: levels[0] for name, levels in factors.items() if name not in varied},
            {name: factors[name] for name in varied},
        )

    def __len__(self) -> int:
        return len(self.names)

    def contrast(self, a: int, b: int) -> Contrast:
        apart = [name for name, levels in self.varied.items() if levels[a] != levels[b]]
        if len(apart) != 1:
            return Contrast(self.names[a], self.names[b])
        [factor] = apart
        alike = [f"{name}: {named(levels[a])}" for name, levels in self.varied.items() if name != factor]
        one, other = (named(self.varied[factor][at]) for at in (a, b))
        return Contrast(one, other, factor, f" ({'; '.join(alike)})" if alike else "")

    def share(self, some: Collection[int]) -> str:
        if len(some) < len(self):
            return f"{len(some)} of the {len(self)} {self.plural}"
        return f"both {self.plural}" if len(self) == 2 else f"all {len(self)} {self.plural}"

    def within(self, some: Collection[int]) -> str:
        """Return " in" and these arms, by name if they are few, or "" if the report has only one arm."""
        if len(self) == 1:
            return ""
        few = len(some) < len(self) and len(some) <= 3
        return f" in {listed(self.names[at] for at in some) if few else self.share(some)}"


def counterparts(earlier: Results, later: Results) -> list[tuple[int, int]]:
    """Pair each later arm with the one earlier arm most like it, if any, even if its model has changed."""
    settings = [name for name in _PLURALS if name != "model" and hasattr(later[0], name)]
    likenesses = [[*same, *settings] for same in (["model", "target"], ["model"], ["target"], [])]
    pairs = []
    for b, arm in enumerate(later):
        for fields in (*likenesses, []):
            like = [
                a
                for a, each in enumerate(earlier)
                if all(getattr(each, f) == getattr(arm, f) for f in fields)
            ]
            if len(like) == 1:
                pairs.append((like[0], b))
                break
    return pairs
