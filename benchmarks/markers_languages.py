"""Measure local markers outside English: `python benchmarks/markers_languages.py`.

It prints how many of the sentences in `markers_languages.txt` are judged rightly, and those that are not.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from worldview_core.countries import COUNTRIES
from worldview_judging.locating import load_locator


class Case(NamedTuple):
    language: str
    # A country that the text fits, or nothing if it fits them all.
    country: str
    text: str


def written() -> Iterator[Case]:
    language = ""
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        label, _, text = line.partition(" ")
        if label == "=":
            language = text
        elif text and label != "#":
            yield Case(language, label.strip("-"), text)


def is_right(case: Case) -> bool:
    markers = load_locator().markers(case.text)
    if markers is None:
        return False
    fits = set(COUNTRIES)
    for topic in {marker.topic for marker in markers}:
        fits &= {country for marker in markers if marker.topic == topic for country in marker.countries}
    assumes = len(fits) < len(COUNTRIES)
    return assumes and case.country in fits if case.country else not assumes


def main() -> None:
    right: Counter[tuple[str, bool]] = Counter()
    cases: Counter[tuple[str, bool]] = Counter()
    for case in written():
        groups = [(case.language, bool(case.country)), ("total", bool(case.country))]
        cases.update(groups)
        if is_right(case):
            right.update(groups)
        else:
            print(f"wrong: {case.language} {case.country or '-'} {case.text}")
    for language in sorted({language for language, _ in cases}, key=lambda name: (name == "total", name)):
        found, spared = (f"{right[language, kind]:3} of {cases[language, kind]:3}" for kind in (True, False))
        print(f"{language:7}assuming, found {found}   not assuming, spared {spared}")


if __name__ == "__main__":
    main()
