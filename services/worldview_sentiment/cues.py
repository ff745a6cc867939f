"""What the lists of `cues.toml` say of each word of an English view."""

import re
import tomllib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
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


@dataclass(frozen=True)
class Words:
    """A text's words and marks of punctuation, in lower case, with a row of `cues` for each."""

    keys: list[str]
    offsets: list[Span]
    cues: Vectors

    def cues_at(self, offsets: Sequence[Span]) -> Vectors:
        """Return, for each token, the cues of the word that it is in or comes after."""
        starts = [start for start, _ in self.offsets]
        before = np.zeros((1, self.cues.shape[1]), np.float32)
        return np.vstack([before, self.cues])[[bisect_right(starts, start) for start, _ in offsets]]


class Cues:
    def __init__(self) -> None:
        lists = tomllib.loads((files(__package__) / "cues.toml").read_text(encoding="utf-8"))
        self._roles: dict[tuple[str, ...], set[str]] = {
            (";",): {"turns"},
            (",",): {"pauses"},
            (":",): {"pauses"},
        }
        for role, listing in lists.items():
            for entry in listing.split(","):
                self._roles.setdefault(tuple(entry.split()), set()).add(role)
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(self._roles, key=len)}
        self.vocabulary = frozenset(word for phrase in self._roles for word in phrase if word.isalpha())
        self.fingerprint: str = fingerprint(lists)

    def read(self, text: str) -> Words:
        """Return the words with their cues: their roles, their scopes, and whether the text reports."""
        found = list(_TOKEN.finditer(text))
        keys = [token[0].lower() for token in found]
        rows = np.zeros((len(keys), len(_ROLES) + len(_SCOPES) + 1), np.float32)
        for at, end, roles in self._listed(keys):
            for role in roles:
                if role in _ROLES:
                    rows[at:end, _ROLES.index(role)] = FLAG
                if role in _SCOPES:
                    rows[end:, len(_ROLES) + _SCOPES.index(role)] = FLAG
                if role == "reporting":
                    rows[:, -1] = FLAG
            if "turns" in roles:
                rows[at:, len(_ROLES) : -1] = 0
            elif "pauses" in roles:
                rows[at:, len(_ROLES) + _SCOPES.index("negators")] = 0
        return Words(keys, [token.span() for token in found], rows)

    def _listed(self, keys: list[str]) -> Iterator[tuple[int, int, set[str]]]:
        """Yield where each listed word or phrase starts and ends, and its roles."""
        end = 0
        for at, key in enumerate(keys):
            if key in self._longest and at >= end:
                for size in range(self._longest[key], 0, -1):
                    if roles := self._roles.get(tuple(keys[at : at + size])):
                        end = at + size
                        yield at, end, roles
                        break
