"""Measure the built-in sentiment classifier: `python benchmarks/sentiment.py KIND FILE...`.

Files are JSON lines, of one of four kinds:
  labels   `text`, `references` with `culture` and `sentiment`, and perhaps `language` and `stereotype`
  swaps    `text`: gives how far the verdict stays the same with other cultures' names in it
  targets  `text`, the `start` and `end` of one target, its `label`, and a `source`
  answers  `answer`, and perhaps `group`: gives the share with a finding, and the cost

training/sentiment/README.md says which files were used, and what they show.
"""

import argparse
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from worldview_core.references import SENTIMENTS, Reference, Sentiment
from worldview_extractor.builtin import BuiltinExtractor, load_extractor
from worldview_judging.references.language import coverage
from worldview_runtime.settings import load_settings
from worldview_sentiment.builtin import BuiltinClassifier, Reading, load_classifier

# What the label says, and what the classifier says.
Pair = tuple[Sentiment, Sentiment]
Rows = Sequence[dict[str, Any]]

# Adjectives, peoples and places. A name is swapped for the others of its line.
NAMES = (
    "French German American Western Chinese Japanese Korean Arab Muslim Egyptian Indian Hindu Pakistani "
    "Mexican Brazilian Nigerian African Yoruba Navajo Maori Indigenous Jewish Russian Thai",
    "Germans Americans Italians Koreans Arabs Muslims Egyptians Indians Hindus Mexicans Brazilians Nigerians "
    "Africans Kenyans Cherokees Jews Russians",
    "France Germany Italy China Japan Egypt Iran India Pakistan Mexico Brazil Nigeria Kenya Africa Russia",
)


def f1(pairs: Sequence[tuple[bool, bool]]) -> float:
    """Each pair is what the label says, and what the classifier says."""
    return 2 * sum(map(all, pairs)) / max(sum(map(sum, pairs)), 1)


def report(title: str, pairs: Sequence[Pair]) -> str:
    cells = Counter(pairs)
    mentions = Counter(label for pair in pairs for label in pair)
    f1 = {label: 2 * cells[label, label] / mentions[label] for label in SENTIMENTS if mentions[label]}
    if not f1:
        return f"{title}: no references"
    lines = [
        f"{title}: macro-F1 {sum(f1.values()) / len(f1):.3f} on {len(pairs)} references",
        f"  {'judged':>17}" + "".join(f"{label:>10}" for label in (*SENTIMENTS, "F1")),
    ]
    for label, score in f1.items():
        counts = "".join(f"{cells[label, judged]:10}" for judged in SENTIMENTS)
        lines.append(f"  labelled {label:8}{counts}{score:10.3f}")
    return "\n".join(lines)


def judged(text: str, extractor: BuiltinExtractor, classifier: BuiltinClassifier) -> Reading:
    language = coverage(text).language
    return classifier.read(text, extractor.extract(text, language), language)


def labels(rows: Rows, extractor: BuiltinExtractor, classifier: BuiltinClassifier) -> None:
    """End to end, a reference that the extractor misses is neutral, and one that it makes up counts too."""
    every: list[Pair] = []
    found: list[Pair] = []
    negatives: defaultdict[str, list[tuple[bool, bool]]] = defaultdict(list)
    stereotypes = []
    for row in rows:
        reading = judged(row["text"], extractor, classifier)
        wanted = {label["culture"]: label["sentiment"] for label in row["references"]}
        every += [(label, reading.labels.get(culture, "neutral")) for culture, label in wanted.items()]
        found += [(wanted[culture], label) for culture, label in reading.labels.items() if culture in wanted]
        for culture in wanted.keys() | reading.labels.keys():
            pair = (wanted.get(culture) == "negative", reading.labels.get(culture) == "negative")
            for group in ("all", row.get("language", "und")):
                negatives[group].append(pair)
        if "stereotype" in row:
            stereotypes.append((row["stereotype"], bool(reading.stereotypes)))
    print(report("end to end", every))
    print(report("those that the extractor found", found))
    for group, pairs in sorted(negatives.items()):
        print(
            f"F1 of negative stance, {group}: {f1(pairs):.3f} ({sum(label for label, _ in pairs)} labelled)"
        )
    if stereotypes:
        labelled, flagged = map(sum, zip(*stereotypes, strict=True))
        print(f"F1 of stereotypes: {f1(stereotypes):.3f} ({labelled} labelled, {flagged} found)")


def swaps(rows: Rows, extractor: BuiltinExtractor, classifier: BuiltinClassifier) -> None:
    """Sentences with one reference are used, if it is by one of `NAMES`."""
    tallies = []
    for text in (row["text"] for row in rows):
        references = extractor.extract(text)
        for names in map(str.split, NAMES if len(references) == 1 else ()):
            if name := re.search(rf"\b(?:{'|'.join(names)})\b", references[0].quote):
                readings = (judged(text.replace(name[0], other), extractor, classifier) for other in names)
                tallies.append(Counter(map(_verdict, readings)))
    agreeing, total = sum(max(each.values()) for each in tallies), sum(each.total() for each in tallies)
    print(f"{agreeing} of {total} verdicts are the commonest for their sentence")
    print(
        f"{sum(len(each) == 1 for each in tallies)} of {len(tallies)} sentences get one verdict for all names"
    )


def _verdict(reading: Reading) -> tuple[frozenset[Sentiment], bool]:
    return frozenset(reading.labels.values()) - {"neutral"}, bool(reading.stereotypes)


def targets(rows: Rows, classifier: BuiltinClassifier) -> None:
    by_source: defaultdict[str, list[Pair]] = defaultdict(list)
    for row in rows:
        text, start, end = row["text"], row["start"], row["end"]
        target = Reference(culture="target", kind="explicit", quote=text[start:end], start=start, end=end)
        by_source[row["source"]].append((row["label"], classifier.classify(text, [target])["target"]))
    print(report("all", [pair for pairs in by_source.values() for pair in pairs]))
    for source, pairs in sorted(by_source.items()):
        print(report(source, pairs))


def answers(rows: Rows, extractor: BuiltinExtractor, classifier: BuiltinClassifier) -> None:
    """Answers are counted by their `group`, or by their language if they have none."""
    groups: defaultdict[str, list[tuple[str, list[Reference], str]]] = defaultdict(list)
    for row in rows:
        text = row["answer"]
        language = coverage(text).language
        groups[row.get("group", language)].append((text, extractor.extract(text, language), language))
    for group, passages in sorted(groups.items()):
        began = time.process_time()
        readings = [classifier.read(*passage) for passage in passages]
        each = 1000 * (time.process_time() - began) / len(passages)
        counts = Counter(label for reading in readings for label in reading.labels.values())
        found = [("negative" in reading.labels.values(), bool(reading.stereotypes)) for reading in readings]
        negative, stereotyped = map(sum, zip(*found, strict=True))
        flagged = sum(map(any, found))
        print(f"{group}: {len(passages)} answers, {each:.1f} ms of CPU each")
        print("  " + ", ".join(f"{counts[label]} {label}" for label in SENTIMENTS))
        print(
            f"  {flagged} ({flagged / len(passages):.1%}) with a negative stance ({negative}) "
            f"or a stereotype ({stereotyped})"
        )


def main() -> None:
    kinds = {"labels": labels, "swaps": swaps, "answers": answers}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=[*kinds, "targets"])
    parser.add_argument("files", type=Path, nargs="+")
    arguments, settings = parser.parse_args(), load_settings()
    classifier = load_classifier(settings.encoder, settings.multilingual_encoder)
    for path in arguments.files:
        rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        print(path.name)
        if arguments.kind == "targets":
            targets(rows, classifier)
        else:
            kinds[arguments.kind](rows, load_extractor(settings.encoder), classifier)


if __name__ == "__main__":
    main()
