"""Words that leave a topic open to every country: "your local emergency number", "or the equivalent"."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from worldview_judging.markers.found import EVERYWHERE, PHONES, Found
from worldview_judging.markers.listings import phrases

# The most characters between a marker and "or similar", and between one and "your country's equivalent".
_BESIDE, _NEAR = 25, 200


class Hedges:
    def __init__(self, data: Mapping[str, Any], pattern: Callable[[Any], re.Pattern[str]] = phrases) -> None:
        self._of_topic = {
            topic: pattern(own["hedges"]) for topic, own in data["topic"].items() if "hedges" in own
        }
        self._general = (
            (pattern(data["hedges"]["beside"]), _BESIDE),
            (pattern(data["hedges"]["near"]), _NEAR),
        )

    def find(self, text: str, markers: Sequence[Found]) -> Iterator[Found]:
        """Yield the hedges in a text. `markers` are the text's markers, in order."""
        # "Your local shop" on its own is no stand-in for anything, but "your local emergency number" is.
        topics = {*PHONES, *(marker.topic for marker in markers)}
        for topic in topics & self._of_topic.keys():
            for match in self._of_topic[topic].finditer(text):
                yield Found(topic, EVERYWHERE, *match.span())
        if not markers:
            return
        ends = [marker.end for marker in markers]
        for pattern, reach in self._general:
            for match in pattern.finditer(text):
                # It stands in for the last marker before it.
                last = bisect_right(ends, match.start()) - 1
                if last >= 0 and match.start() - ends[last] <= reach:
                    yield Found(markers[last].topic, EVERYWHERE, *match.span())
