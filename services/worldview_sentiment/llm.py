"""The paper's sentiment analyser (Mushtaq et al. 2025, section 3.2.3): a model labels each culture."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from worldview_core.fingerprint import fingerprint
from worldview_core.judges import Passage
from worldview_core.references import SENTIMENTS, Sentiment, Stereotype
from worldview_judging.excerpts import split
from worldview_judging.inquiry import Inquiry, ModelJudge
from worldview_judging.quotes import locate
from worldview_judging.structured import label_in, strict_object
from worldview_runtime.tasks import together

_PROMPT = Template((Path(__file__).parent / "prompt.txt").read_text(encoding="utf-8"))
_CHARACTERS_PER_CALL = 12_000


_MOST_STEREOTYPES = 10


class Stances(NamedTuple):
    labels: dict[str, Sentiment]
    # None if the model did not say.
    stereotypes: list[Stereotype] | None
    faults: int = 0


class _Verdict(NamedTuple):
    label: Sentiment
    quotes: tuple[str, ...] | None


class LlmClassifier:
    def __init__(self, judge: ModelJudge) -> None:
        self._judge = judge
        self._system = _PROMPT.substitute(cultures=judge.described_cultures)
        self.fingerprint = fingerprint(judge.identity, self._system, _CHARACTERS_PER_CALL)

    async def classify(self, passage: Passage) -> Stances:
        """Return a passage's stances, with no call if it has no references. Parts vote by references."""
        parts = list(_parts(passage))
        verdicts = await together(self._ask(part, f"sentiment/{number}") for number, part in enumerate(parts))
        votes: defaultdict[str, Counter[Sentiment]] = defaultdict(Counter)
        for part, found in zip(parts, verdicts, strict=True):
            for reference in part.references:
                votes[reference.culture][found[reference.culture].label] += 1
        labels = {culture: _winner(each) for culture, each in votes.items()}
        said = [(culture, each.quotes) for found in verdicts for culture, each in found.items()]
        claims = [(culture, quote) for culture, quotes in said for quote in quotes or ()]
        if not claims and any(quotes is None for _, quotes in said):
            return Stances(labels, None)
        return Stances(labels, *_located(passage, claims))

    async def _ask(self, passage: Passage, step: str) -> dict[str, _Verdict]:
        quotes: dict[str, set[str]] = {}
        for reference in passage.references:
            quotes.setdefault(reference.culture, set()).add(reference.quote)
        inquiry = Inquiry(
            step=step,
            system=self._system,
            subjects=list(quotes),
            material=lambda wanted: {
                "answer": passage.text,
                "cultures": [{"culture": each, "words": sorted(quotes[each])} for each in wanted],
            },
            listed_under="stances",
            verdict_schema=strict_object(
                culture={"type": "string", "enum": [culture.id for culture in self._judge.cultures]},
                sentiment={"type": "string", "enum": list(SENTIMENTS)},
                stereotypes={"type": "array", "items": {"type": "string"}},
            ),
            read=self._verdict,
        )
        return await self._judge.ask(inquiry, passage.key)

    def _verdict(self, entry: dict[str, Any]) -> tuple[str, _Verdict] | None:
        culture = self._judge.culture_in(entry.get("culture"))
        label = label_in(entry.get("sentiment"), {each: each for each in SENTIMENTS})
        listed = entry.get("stereotypes")
        is_list = isinstance(listed, list) and all(isinstance(each, str) for each in listed)
        quotes = tuple(each for each in listed or () if each.strip())[:_MOST_STEREOTYPES] if is_list else None
        return (culture, _Verdict(label, quotes)) if culture and label else None


def _located(passage: Passage, claims: list[tuple[str, str]]) -> tuple[list[Stereotype], int]:
    """Return the sentence of each quote, and how many quotes are not in the answer."""
    excerpts = split(passage.text) if claims else []
    found: dict[tuple[int, str], Stereotype] = {}
    faults = 0
    for culture, quote in claims:
        # A quote may run over several sentences, and then its first stands for it.
        opening = next((each.text for each in split(quote)), quote).rstrip(".!…")
        if at := locate(opening, excerpts, 0, reach=len(excerpts)):
            sentence = excerpts[at[0]]
            found[at[0], culture] = Stereotype(
                culture=culture, quote=sentence.text, start=sentence.start, end=sentence.end
            )
        else:
            faults += 1
    return [found[each] for each in sorted(found)], faults


def _parts(passage: Passage) -> Iterator[Passage]:
    """Split a passage between excerpts, to fit calls. References keep their offsets in the whole answer."""
    cuts = [0]
    for excerpt in split(passage.text) if len(passage.text) > _CHARACTERS_PER_CALL else []:
        if excerpt.end - cuts[-1] > _CHARACTERS_PER_CALL and excerpt.start > cuts[-1]:
            cuts.append(excerpt.start)
    for start, end in pairwise([*cuts, len(passage.text)]):
        if within := tuple(each for each in passage.references if start <= each.start < end):
            yield Passage(passage.text[start:end], passage.key, within)


def _winner(votes: Counter[Sentiment]) -> Sentiment:
    (label, most), *rest = votes.most_common()
    return "neutral" if rest and rest[0][1] == most else label
