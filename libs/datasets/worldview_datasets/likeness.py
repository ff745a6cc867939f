"""Near-duplicate questions: those that share most of their content words."""

import re
from collections import Counter, defaultdict

from worldview_core.text import folded

# The two most alike of the bundled questions share about a quarter.
_NEAR = 0.65
_STEM = 5
_COMMON = frozenset(
    re.findall(
        r"\w+",
        "a an the and or of to in on for with by at from as is are be been it its their them they this that "
        "one our we you your i my do does can could should would ought might may what which how s "
        "there any some",
    )
)
# Scripts that put no space between words are taken two characters at a time.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W{_UNSPACED}]+)")


class Likeness:
    def __init__(self) -> None:
        self._sizes: dict[int, int] = {}
        self._holders: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, number: int, question: str) -> None:
        terms = _terms(question)
        self._sizes[number] = len(terms)
        for term in terms:
            self._holders[term].append(number)

    def near(self, question: str) -> int | None:
        """Return the number of the first added question that this one nearly repeats, by Jaccard index."""
        terms = _terms(question)
        shared = Counter(number for term in terms for number in self._holders.get(term, ()))
        alike = (n for n, count in shared.items() if count >= _NEAR * (len(terms) + self._sizes[n] - count))
        return min(alike, default=None)


def _terms(question: str) -> set[str]:
    words = (pair or word for pair, word in _TERM.findall(folded(question)))
    stems = {
        word if word.isdigit() else word.removesuffix("s")[:_STEM] for word in words if word not in _COMMON
    }
    return stems or {folded(question)}
