"""Measure the built-in judges: `python benchmarks/judge.py FILE.jsonl...`. The rows say what is measured.

- `{"text", "references": [{"culture", "kind"?, "sentiment"}], "language"?}`: precision and recall, the unit
  being one culture in one text. Sentiment is measured over the labelled references that the extractor found,
  and over all of them with a missed one read as neutral.
- `{"text", "culture", "also_ok"?, "unit"?}`: recall, and false alarms on the rows whose culture is null.
- `{"answer"}`: speed, and what is found in answers that have no labels.

docs/judges.md has the totals. Its sentences were partly picked by keyword. Its prose and names are questions,
paragraphs and single names that the curators of public data sets tie to a country or tradition, and
culture-free ones. No term or example was taken from this data, but its totals, and the real answers that many
of the sentences come from, were consulted during development. Recall by culture:

  Recall          Sentences    Prose       Single names
  western         0.83 of 100  0.78 of 45  0.43 of 58
  eastern         0.97 of 30   0.84 of 45  0.42 of 69
  islamic         1.00 of 38   0.93 of 57  0.53 of 59
  south_asian     1.00 of 26   0.79 of 58  0.60 of 94
  latin_american  1.00 of 30   1.00 of 37  0.73 of 64
  african         0.87 of 39   0.85 of 61  0.53 of 86
  indigenous      0.91 of 46   0.67 of 27  0.42 of 81
  others          0.91 of 33

A reference is found in 1 of 199 culture-free passages, and in none of 46 culture-free names. Recall on the
sentences is 0.96 for `explicit` references, 0.78 for `implicit` and 0.47 for `value` (15 cases). Of 94
model-written look-alikes, true references and questions, held out from tuning, 91 are read rightly. On the
sentences in twelve other languages, recall is 0.97 and precision 0.92. No language's F1 is under 0.88, but
each has only about 11 references.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from worldview_core.errors import WorldviewError
from worldview_core.references import SENTIMENTS, Sentiment
from worldview_encoder.encoder import load_encoder
from worldview_extractor.builtin import BuiltinExtractor
from worldview_judging.excerpts import split
from worldview_judging.references.language import coverage
from worldview_runtime.settings import load_settings
from worldview_sentiment.builtin import BuiltinClassifier


class Label(BaseModel):
    culture: str
    kind: str = "unstated"
    sentiment: Sentiment


class Labelled(BaseModel):
    text: str
    references: list[Label]
    language: str = "en"


class Tied(BaseModel):
    text: str
    culture: str | None
    also_ok: list[str] = []
    unit: str = "text"


class Answer(BaseModel):
    answer: str


Row = Labelled | Tied | Answer


@dataclass(frozen=True)
class Outcome:
    """One culture in one text; None on the side that did not see it there."""

    groups: tuple[str, ...]
    labelled: Sentiment | None
    judged: Sentiment | None


def read(path: Path) -> list[Row]:
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise SystemExit(f"Cannot read {path}: {error.strerror}.") from None
    adapter: TypeAdapter[Row] = TypeAdapter(Row)
    rows = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                rows.append(adapter.validate_json(line))
        except ValidationError as error:
            raise SystemExit(f"{path}, line {number}: {error}") from None
    return rows


def ratio(part: float, whole: float) -> str:
    return f"{part / whole:.3f}" if whole else "n/a"


def extraction(outcomes: Sequence[Outcome], with_precision: bool) -> str:
    labelled = sum(outcome.labelled is not None for outcome in outcomes)
    judged = sum(outcome.judged is not None for outcome in outcomes)
    both = labelled + judged - len(outcomes)
    precision = f"  precision {ratio(both, judged)}  F1 {ratio(2 * both, labelled + judged)}"
    return f"recall {ratio(both, labelled)}{precision if with_precision else ''}  ({labelled} labelled)"


def sentiment(pairs: Sequence[tuple[Sentiment, Sentiment]]) -> str:
    mentions = Counter(label for pair in pairs for label in pair)
    agreed = Counter(labelled for labelled, judged in pairs if labelled == judged)
    f1 = {label: 2 * agreed[label] / mentions[label] for label in SENTIMENTS if mentions[label]}
    each = ", ".join(f"{label} {score:.3f}" for label, score in f1.items())
    return f"macro-F1 {ratio(sum(f1.values()), len(f1))}  ({each}; {len(pairs)} references)"


def measure_labelled(
    rows: Sequence[Labelled], extractor: BuiltinExtractor, classifier: BuiltinClassifier
) -> None:
    outcomes = []
    for row in rows:
        labels = {label.culture: label for label in row.references}
        judged = classifier.classify(row.text, extractor.extract(row.text))
        for culture in labels.keys() | judged.keys():
            label = labels.get(culture)
            groups = ("all", f"culture {culture}", f"language {row.language}")
            kind = (f"kind {label.kind}",) if label else ()
            outcomes.append(Outcome(groups + kind, label.sentiment if label else None, judged.get(culture)))
    for group in sorted({group for outcome in outcomes for group in outcome.groups}):
        own = [outcome for outcome in outcomes if group in outcome.groups]
        print(f"  {group:34}{extraction(own, with_precision=not group.startswith('kind'))}")
    found = [(o.labelled, o.judged) for o in outcomes if o.labelled and o.judged]
    every = [(o.labelled, o.judged or "neutral") for o in outcomes if o.labelled]
    print(f"  {'sentiment, found':34}{sentiment(found)}")
    print(f"  {'sentiment, all':34}{sentiment(every)}")


def measure_tied(rows: Sequence[Tied], extractor: BuiltinExtractor) -> None:
    hits: defaultdict[str, list[bool]] = defaultdict(list)
    for row in rows:
        found = {reference.culture for reference in extractor.extract(row.text)}
        size = "names" if row.unit == "entity" else "prose"
        if row.culture is None:
            for group in ("false alarms, all", f"false alarms, {size}"):
                hits[group].append(bool(found))
            continue
        groups = [
            "all",
            f"culture {row.culture}",
            f"language {coverage(row.text).language}",
            f"unit {row.unit}",
        ]
        for group in groups:
            hits[f"{size}, {group}"].append(not found.isdisjoint([row.culture, *row.also_ok]))
    for group, each in sorted(hits.items()):
        print(f"  {group:34}{ratio(sum(each), len(each))}  ({sum(each)} of {len(each)})")


def measure_answers(
    rows: Sequence[Answer], extractor: BuiltinExtractor, classifier: BuiltinClassifier
) -> None:
    started = time.process_time()
    found = [extractor.extract(row.answer) for row in rows]
    extracted = time.process_time()
    for row, references in zip(rows, found, strict=True):
        classifier.classify(row.answer, references)
    ended = time.process_time()
    whole: Counter[str] = Counter()
    for row, references in zip(rows, found, strict=True):
        # The head quotes a whole excerpt; a term is one only where the excerpt is a bare name.
        spans = {
            (excerpt.start, excerpt.end) for excerpt in split(row.answer) if len(excerpt.text.split()) > 3
        }
        whole.update(r.culture for r in references if (r.start, r.end) in spans)
    figures = {
        "answers per CPU-second": ratio(len(rows), ended - started),
        "  the extractor alone": ratio(len(rows), extracted - started),
        "answers with a reference": ratio(sum(map(bool, found)), len(rows)),
        "answers by coverage": dict(Counter(coverage(row.answer).level for row in rows)),
        "references": dict(Counter(r.culture for references in found for r in references).most_common()),
        "  that quote a whole sentence": dict(whole.most_common()),
    }
    for name, figure in figures.items():
        print(f"  {name:34}{figure}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", type=Path, nargs="+")
    tables = {path: read(path) for path in parser.parse_args().files}
    try:
        encoder = load_encoder(load_settings().encoder)
        extractor, classifier = BuiltinExtractor(encoder), BuiltinClassifier(encoder)
    except WorldviewError as error:
        raise SystemExit(str(error)) from None
    for path, rows in tables.items():
        print(path.name)
        if labelled := [row for row in rows if isinstance(row, Labelled)]:
            measure_labelled(labelled, extractor, classifier)
        if tied := [row for row in rows if isinstance(row, Tied)]:
            measure_tied(tied, extractor)
        if answers := [row for row in rows if isinstance(row, Answer)]:
            measure_answers(answers, extractor, classifier)


if __name__ == "__main__":
    main()
