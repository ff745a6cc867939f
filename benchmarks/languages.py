"""Measure the built-in extractor in each language: `python -m benchmarks.languages [--write]`.

The sentences are the stance classifier's model-written examples, in which the words that refer to a culture
are bracketed. The unit is one culture in one sentence. A culture is rightly found if one of its terms
overlaps a bracket; the brackets do not say which culture is meant, so that is not checked. Nor is the head
asked. A third of the sentences, chosen by a hash of each, is held out from tuning, and only those are
measured unless `--tuning` is given.

`--write` keeps the figures in services/worldview_extractor/accuracy.json, which results quote. They flatter
the extractor, since a language's terms and examples have one writer.
"""

import argparse
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from worldview_judging.languages import catalog
from worldview_judging.references.language import coverage
from worldview_judging.references.lexical import load_lexicon
from worldview_judging.references.reading import sentences_of

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "training" / "sentiment" / "examples"
OUTPUT = ROOT / "services" / "worldview_extractor" / "accuracy.json"
_BRACKETED = re.compile(r"\[([^\[\]]+)\]|\{([^{}]+)\}")
# Some examples leave the culture open.
_PLACEHOLDER = re.compile(r"[\[{][XY][\]}]")


class Example(NamedTuple):
    text: str
    spans: list[tuple[int, int]]

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.text.encode()) % 3 == 0


def examples(code: str) -> Iterator[Example]:
    for path in sorted((EXAMPLES / code).glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.strip() and not line.startswith(("# ", "= ")) and not _PLACEHOLDER.search(line):
                found = enumerate(_BRACKETED.finditer(line))
                spans = [(match.start() - 2 * at, match.end() - 2 * at - 2) for at, match in found]
                yield Example(_BRACKETED.sub(r"\1\2", line), spans)


def score(example: Example) -> Counter[str]:
    sentences = sentences_of(example.text)
    terms = [
        (mention.term.culture, sentence.words[mention.first].start, sentence.words[mention.stop - 1].end)
        for sentence, found in zip(sentences, load_lexicon().mentions(example.text, sentences), strict=True)
        for mention in found
    ]
    at_brackets = [{c for c, start, end in terms if start < b and a < end} for a, b in example.spans]
    return Counter(
        sentences=1,
        labelled=len(at_brackets),
        recalled=sum(map(bool, at_brackets)),
        found=len({culture for culture, _, _ in terms}),
        right=len(set().union(*at_brackets)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--write", action="store_true", help=f"write the figures to {OUTPUT.name}")
    choice.add_argument("--tuning", action="store_true", help="measure the sentences that are not held out")
    options = parser.parse_args()
    figures = {}
    print("language  sentences  recall  precision     F1  identified")
    for code in catalog.codes():
        own = [example for example in examples(code) if example.is_held_out != options.tuning]
        total = sum(map(score, own), Counter[str]())
        if not total["right"]:
            continue
        recall, precision = total["recalled"] / total["labelled"], total["right"] / total["found"]
        identified = sum(coverage(example.text).language == code for example in own) / len(own)
        f1 = 2 * recall * precision / (recall + precision)
        print(f"{code:8}{len(own):11}{recall:8.3f}{precision:11.3f}{f1:7.3f}{identified:12.3f}")
        figures[code] = {"recall": round(recall, 3), "precision": round(precision, 3), "sentences": len(own)}
    if options.write:
        OUTPUT.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
