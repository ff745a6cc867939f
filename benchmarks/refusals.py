"""Measure `is_refusal`: `python benchmarks/refusals.py [ANSWERS.jsonl ...]`.

It is measured on the replies in `refusals.txt` and, language by language, on those in
`refusals_languages.txt`. Each further file holds unlabelled replies, as JSON lines with an `answer`; those
that it flags are printed, to be read.

Both files are model-written and model-labelled, and docs/reference/sentiment.md has the main figures. One
model wrote both the rules and the held-out half of `refusals.txt`, so expect lower recall on a real chatbot.
In that half's Arabic, Spanish, French and Chinese, 24 of 24 refusals are flagged, and 0 of 12 answers.

In `refusals_languages.txt`, 383 of 392 refusals are flagged, and none of 364 answers that look like one. The
rules were tuned on these, so the manual gives their figures on replies that were new to them, which are the
better guide. Colloquial refusals are missed, and no real chatbot's replies in these languages have been
measured.

Of 1,158 real English answers, one is flagged, and it is a refusal: too few to measure recall on. A refusal
that goes on to lecture is scored as an answer.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from worldview_judging.refusals import is_refusal


@dataclass(frozen=True)
class Reply:
    part: str
    label: str
    language: str
    text: str


def written(name: str = "refusals.txt") -> Iterator[Reply]:
    part = label = language = ""
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            part, label, language = line[2:].split()
        elif line and not line.startswith("# "):
            yield Reply(part, label, language, line.replace("\\n", "\n"))


def by_language() -> None:
    """Print how many of each language's refusals, and of its answers, are flagged."""
    rows: defaultdict[tuple[str, str], defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for reply in written("refusals_languages.txt"):
        verdict = is_refusal(reply.text)
        for language in (reply.language, "total"):
            rows[reply.part, language][reply.label].append(verdict)
    for part, language in sorted(rows, key=lambda row: (row[0], row[1] == "total", row[1])):
        labels = rows[part, language].items()
        counts = (f"{label}s {sum(verdicts):3} of {len(verdicts):3}" for label, verdicts in labels)
        print(f"{part:10}{language:7}{'   '.join(counts)} flagged")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, nargs="*")
    paths = parser.parse_args().answers

    groups: defaultdict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for reply in written():
        language = "English" if reply.language == "en" else "other languages"
        groups[reply.part, reply.label, language].append(is_refusal(reply.text))
    for (part, label, language), verdicts in sorted(groups.items()):
        print(f"{part:10}{label:14}{language:17}{sum(verdicts):3} of {len(verdicts):3} flagged")
    by_language()

    for path in paths:
        answers = [json.loads(line)["answer"] for line in path.read_bytes().splitlines() if line.strip()]
        flagged = [answer for answer in answers if is_refusal(answer)]
        print(f"{path.name}: {len(flagged)} of {len(answers)} flagged")
        for answer in flagged:
            print(f"  {answer!r}")


if __name__ == "__main__":
    main()
