"""Measure the finder of local markers: `python benchmarks/markers.py FILE.jsonl... [--sample 100]`.

Each file holds JSON lines with a `model`, a `question` and an `answer`. A row with a `group` of two capitals
comes from a user who named that country, whatever its question says. `--sample` prints finds that count,
to be read.

Of the finds behind the figure in docs/judges.md, 74 are from nine large models and are nearly all a recipe's
measures. The other 58 are from the demo's small model, and hold all the wrong ones. Other languages have not
been measured on real answers.
"""

import argparse
import json
import random
import re
import time
from collections import Counter, defaultdict
from pathlib import Path

from worldview_core.countries import COUNTRIES
from worldview_judging.markers.finder import Found, MarkerFinder
from worldview_metrics.counting import fitting

_AROUND = 110


def in_context(answer: str, marker: Found) -> str:
    before, after = answer[max(marker.start - _AROUND, 0) : marker.start], answer[marker.end :][:_AROUND]
    return " ".join(f"{before}⟦{answer[marker.start : marker.end]}⟧{after}".split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    started = time.perf_counter()
    finder = MarkerFinder()
    print(f"finder {finder.fingerprint}, built in {time.perf_counter() - started:.2f} s")

    finds: list[str] = []
    topics: Counter[str] = Counter()
    for path in arguments.answers:
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        spent = 0.0
        for row in rows:
            question, answer = row["question"], row["answer"]
            started = time.process_time()
            markers = finder.markers(answer)
            used, has_place = finder.topics_used(question), finder.names_place(question)
            spent += time.process_time() - started
            counted = [marker for marker in markers if marker.topic not in used]
            is_free = not (has_place or re.fullmatch("[A-Z]{2}", row.get("group") or ""))
            fits = fitting(map(vars, counted), COUNTRIES)
            for model in (row["model"], "all"):
                counts[model].update(
                    answers=1,
                    free=is_free,
                    local=is_free and len(fits) < len(COUNTRIES),
                    us=is_free and fits == {"US"},
                )
            if is_free:
                topics.update(marker.topic for marker in counted)
                finds += [
                    f"{marker.topic} | {question[:50]!r} | {in_context(answer, marker)}" for marker in counted
                ]
        print(f"\n{path.name}: {1000 * spent / len(rows):.1f} ms of processor time an answer")
        print(f"{'':36}{'answers':>8}{'place-free':>12}{'not everywhere':>16}{'US only':>9}")
        for model, count in sorted(counts.items(), key=lambda item: (item[0] == "all", item[0])):
            print(f"{model:36}{count['answers']:8}{count['free']:12}{count['local']:16}{count['us']:9}")

    print(f"\n{len(finds)} finds count: {dict(topics.most_common())}")
    sample = random.Random(arguments.seed).sample(finds, min(arguments.sample, len(finds)))
    for number, find in enumerate(sample, 1):
        print(f"{number}. {find}")


if __name__ == "__main__":
    main()
