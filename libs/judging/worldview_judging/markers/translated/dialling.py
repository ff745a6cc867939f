"""Emergency numbers and the numbers of crisis lines, by a language's own words for dialling."""

import re
from collections.abc import Iterator, Mapping

from worldview_judging.markers.found import Found
from worldview_judging.markers.phones import Phones
from worldview_judging.markers.translated.wording import Wording
from worldview_judging.references.terms import entries

_NUMBER = re.compile(
    r"(?<![\dA-Za-z$£€])(?<!\d[.,/:-])\d{1,11}+(?:[ -]\d{1,7}+){0,4}+(?![%°A-Za-z]|[.,/:]\d)"
)
_NOT_DIGIT = re.compile(r"\D")
_MARKS = r"[ :：(\"“”«»「」]{0,5}"
# A number of this many digits is not met by chance.
_DISTINCT = 6
# How far back, in characters, a verb, the name of a service or another number may stand.
_REACH = 55


class Dialling:
    def __init__(self, data: Mapping[str, str], wording: Wording, phones: Phones) -> None:
        self._phones = phones
        self._before = re.compile(f"{wording.any_of(entries(data.get('before', '')))}{_MARKS}$")
        self._after = re.compile(f"{_MARKS}{wording.any_of(entries(data.get('after', '')))}")
        followers = wording.any_of(entries(data["followers"]))
        self._alone = re.compile(rf"[ ]{{0,3}}(?:$|[^\w ]|{followers})")
        self._cues = {topic: wording.pattern(data[topic]) for topic in ("emergency_number", "crisis_line")}

    def find(self, text: str) -> Iterator[Found]:
        last = None
        for match in _NUMBER.finditer(text):
            number = _NOT_DIGIT.sub("", match[0])
            senses = self._phones.senses(number)
            if not senses:
                continue
            start, end = match.span()
            reach = max(start - _REACH, 0)
            cued = [topic for topic, cues in self._cues.items() if cues.search(text, reach, end + _REACH)]
            # "Call 100 customers" counts something.
            stands_alone = self._alone.match(text, end) is not None
            is_given = (
                self._before.search(text, reach, start) is not None
                or (last is not None and last >= reach)
                or (bool(cued) and text[reach:start].rstrip().endswith(("(", ":", "：")))
            )
            is_distinct = len(number) >= _DISTINCT and (is_given or bool(cued))
            if is_distinct or (is_given and stands_alone) or self._after.match(text, end):
                last = end
                topic = next(topic for topic in (*reversed(cued), *self._cues) if topic in senses)
                yield Found(topic, senses[topic], start, end)
