"""What the lists of `cues.toml` say of each word of an English view."""

import re
import tomllib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from worldview_core.fingerprint import fingerprint
from worldview_encoder.encoder import Vectors
from worldview_sentiment.features import FLAG
from worldview_sentiment.masking import Span

_TOKEN = re.compile(r"[^\W_]++(?:'t\b)?|[,;:?\"“]")
_JUDGEMENTS = ("praise", "scorn", "faint_praise", "faint_scorn")
# A word is read differently once one of these has come before it in its clause.
_SCOPES = ("negators", "reporting", "harm", "above", "below")
_ROLES = (*_JUDGEMENTS, *_SCOPES)
# A word's flags are the bits of a number: its own roles, the scopes that it is in, and whether anything
# in the sentence reports.
_BITS = np.arange(len(_ROLES) + len(_SCOPES) + 1)
_NEGATOR, _REPORTING = (1 << _ROLES.index(role) for role in ("negators", "reporting"))
_TURN = 1 << len(_BITS)


@dataclass(frozen=True)
class Words:
    """A text's words and marks of punctuation, in lower case, with a row of `cues` for each."""

    keys: list[str]
    offsets: list[Span]
    cues: Vectors

    def cues_at(self, offsets: Sequence[Span]) -> Vectors:
        """Each token gets the cues of the word that it is in, or comes after."""
        starts = [start for start, _ in self.offsets]
        return self.cues[[max(bisect_right(starts, start) - 1, 0) for start, _ in offsets]]


class Cues:
    def __init__(self) -> None:
        lists = tomllib.loads((files(__package__) / "cues.toml").read_text(encoding="utf-8"))
        bits = {role: 1 << place for place, role in enumerate(_ROLES)} | {"turns": _TURN, "idioms": 0}
        self._roles: dict[tuple[str, ...], int] = {(";",): _TURN}
        self._longest: defaultdict[str, int] = defaultdict(int, {";": 1})
        for role, listing in lists.items():
            for phrase in (tuple(entry.split()) for entry in listing.split(",")):
                self._roles[phrase] = self._roles.get(phrase, 0) | bits[role]
                self._longest[phrase[0]] = max(self._longest[phrase[0]], len(phrase))
        self.vocabulary = frozenset(word for phrase in self._roles for word in phrase if word.isalpha())
        self.fingerprint: str = fingerprint(lists)

    def read(self, text: str) -> Words:
        found = list(_TOKEN.finditer(text))
        keys = [token[0].lower() for token in found]
        flags: list[int] = []
        seen = 0
        while (at := len(flags)) < len(keys):
            phrases = (tuple(keys[at : at + size]) for size in range(self._longest.get(keys[at], 0), 0, -1))
            phrase = next((each for each in phrases if each in self._roles), (keys[at],))
            roles = self._roles.get(phrase, 0)
            if roles & _TURN:
                seen = 0
            elif keys[at] in ",:":
                seen &= ~_NEGATOR
            flags += [roles & ~_TURN | seen >> len(_JUDGEMENTS) << len(_ROLES)] * len(phrase)
            seen |= roles & ~_TURN
        rows = np.array(flags, np.int64)[:, None] >> _BITS & 1
        rows[:, -1] = any(flag & _REPORTING for flag in flags)
        return Words(keys, [token.span() for token in found], FLAG * rows.astype(np.float32))
