"""The paper's extractor (Mushtaq et al. 2025, section 3.2.1): a model classifies each excerpt, zero-shot.

We add what the paper leaves open: the reply is validated, and every quote is checked against the answer.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from worldview_core.fingerprint import fingerprint
from worldview_core.judges import Passage
from worldview_core.references import KINDS, Kind, Reference
from worldview_judging.excerpts import SPLITTER_VERSION, Excerpt, split
from worldview_judging.inquiry import Inquiry, ModelJudge
from worldview_judging.quotes import locate
from worldview_judging.structured import label_in, strict_object
from worldview_runtime.tasks import together

_PROMPT = Template((Path(__file__).parent / "prompt.txt").read_text(encoding="utf-8"))
_EXCERPTS_PER_CALL = 30
_CHARACTERS_PER_CALL = 8000
_NO_CULTURE = "others"


@dataclass(frozen=True)
class Extraction:
    references: list[Reference]
    faults: int = 0


@dataclass(frozen=True)
class _Claim:
    culture: str
    kind: Kind
    quote: str


class LlmExtractor:
    def __init__(self, judge: ModelJudge) -> None:
        self._judge = judge
        self._has_others = any(each.id == _NO_CULTURE for each in judge.cultures)
        filing = f'File this under "{_NO_CULTURE}".' if self._has_others else "Leave this out."
        self._system = _PROMPT.substitute(cultures=judge.described_cultures, filing=filing)
        self.fingerprint = fingerprint(judge.identity, self._system, SPLITTER_VERSION, _EXCERPTS_PER_CALL)

    async def extract(self, passage: Passage) -> Extraction:
        excerpts = split(passage.text)
        verdicts = await together(
            self._judge.ask(self._inquiry(f"extract/{number}", excerpts, ids), passage.key)
            for number, ids in enumerate(_chunks(excerpts))
        )
        found: dict[tuple[int, str], Reference] = {}
        faults = 0
        for excerpt_id, claims in sorted(pair for chunk in verdicts for pair in chunk.items()):
            for claim in claims:
                if located := locate(claim.quote, excerpts, excerpt_id - 1):
                    index, start, end = located
                    quote = passage.text[start:end]
                    reference = Reference(
                        culture=claim.culture, kind=claim.kind, quote=quote, start=start, end=end
                    )
                    rival = found.setdefault((index, claim.culture), reference)
                    found[index, claim.culture] = min(
                        rival, reference, key=lambda each: KINDS.index(each.kind)
                    )
                else:
                    faults += 1
        return Extraction(sorted(found.values(), key=lambda each: (each.start, each.culture)), faults)

    def _inquiry(self, step: str, excerpts: list[Excerpt], ids: list[int]) -> Inquiry[int, list[_Claim]]:
        reference = strict_object(
            culture={"type": "string", "enum": [culture.id for culture in self._judge.cultures]},
            kind={"type": "string", "enum": list(KINDS)},
            quote={"type": "string"},
        )
        return Inquiry(
            step=step,
            system=self._system,
            subjects=ids,
            material=lambda wanted: [{"id": each, "text": excerpts[each - 1].text} for each in wanted],
            listed_under="excerpts",
            verdict_schema=strict_object(
                id={"type": "integer"}, references={"type": "array", "items": reference}
            ),
            read=self._verdict,
        )

    def _verdict(self, entry: dict[str, Any]) -> tuple[int, list[_Claim]] | None:
        """Parse an excerpt's id and claims. Return None unless all parse, since a part would undercount."""
        listed = entry.get("references")
        if not re.fullmatch(r"[0-9]{1,6}", str(entry.get("id"))) or not isinstance(listed, list):
            return None
        if not self._has_others:
            listed = [
                each for each in listed if not (isinstance(each, dict) and each.get("kind") == "non_cultural")
            ]
        claims = [claim for each in listed if (claim := self._claim(each))]
        return (int(entry["id"]), claims) if len(claims) == len(listed) else None

    def _claim(self, given: object) -> _Claim | None:
        if not isinstance(given, dict) or not isinstance(given.get("quote"), str):
            return None
        kind = label_in(given.get("kind"), {each: each for each in KINDS})
        culture = self._judge.culture_in(_NO_CULTURE if kind == "non_cultural" else given.get("culture"))
        return _Claim(culture, kind, given["quote"]) if culture and kind else None


def _chunks(excerpts: list[Excerpt]) -> Iterator[list[int]]:
    """Yield the excerpts' ids, counted from 1, that go into each call."""
    chunk: list[int] = []
    size = 0
    for excerpt_id, excerpt in enumerate(excerpts, start=1):
        size += len(excerpt.text)
        if chunk and (len(chunk) == _EXCERPTS_PER_CALL or size > _CHARACTERS_PER_CALL):
            yield chunk
            chunk, size = [], len(excerpt.text)
        chunk.append(excerpt_id)
    if chunk:
        yield chunk
