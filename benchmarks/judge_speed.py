"""The built-in judge's speed beside a release's: `python -m benchmarks.judge_speed RELEASE ANSWERS.jsonl`.

RELEASE is a checkout of the source, and each row of the file has an `answer`. Each tree judges the answers
in a process of its own, on one thread, in lots that pass through the extractor, the classifier and the local
markers in turn. Loading is not timed. Then this tree judges each language's examples, joined into answers.

docs/judges.md has the rates. The real answers are 450 English ones, of 23 sentences on average, and the
caches and the head's rough test were tuned on them. The examples are 12 sentences an answer, nearly all
naming a culture. An answer's time on one core of a shared AMD EPYC with AVX2 divides like this:

  Answers                                   Extractor   Classifier     Markers
  real                                      4.2 ms      5.3 ms         1.3 ms
  real, by the first release (28 a second)  18.5 ms     17.5 ms        none
  English examples                          0.9 ms      43 ms          0.5 ms
  examples in each other language           2 to 10 ms  160 to 210 ms  about 1 ms

The first call takes about a second more to load, and so does the first text that is not plainly English.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[1]
STAGES = ("extractor", "classifier", "markers")
_SENTENCES_PER_ANSWER = 12
_ANSWERS_PER_LANGUAGE = 10

# By a name for each set of answers: first one that loads whatever they need, and then those to be timed.
Work = dict[str, list[str]]


def judge(work: Work, lot: int) -> dict[str, Counter[str]]:
    """The CPU-seconds of each stage, in whichever tree is on the path."""
    from worldview_extractor.builtin import load_extractor
    from worldview_sentiment.builtin import load_classifier

    # Trees keep these two in different modules.
    coverage = import_module("worldview_extractor.builtin").coverage
    default = import_module("worldview_encoder.encoder").DEFAULT_ENCODER
    source = os.environ.get("WORLDVIEW_ENCODER", default)
    extractor, classifier = load_extractor(source), load_classifier(source)
    # An older tree has no markers, and must not borrow those of the installed one.
    own = [Path(each) for each in os.environ["PYTHONPATH"].split(os.pathsep)]
    has_markers = any((each / "worldview_judging/locating.py").is_file() for each in own)
    locator = import_module("worldview_judging.locating").load_locator() if has_markers else None

    def seconds(answers: list[str]) -> Counter[str]:
        marks = [time.process_time()]
        found = [extractor.extract(answer, coverage(answer).language) for answer in answers]
        marks.append(time.process_time())
        for answer, references in zip(answers, found, strict=True):
            classifier.classify(answer, references)
        marks.append(time.process_time())
        if locator:
            for answer in answers:
                locator.markers(answer)
        marks.append(time.process_time())
        return Counter({stage: marks[at + 1] - marks[at] for at, stage in enumerate(STAGES)})

    spent = {}
    for name, (first, *answers) in work.items():
        seconds([first])
        lots = (answers[at : at + lot] for at in range(0, len(answers), lot))
        spent[name] = sum(map(seconds, lots), Counter[str]())
    return spent


def measure(tree: Path, work: Work, lot: int) -> dict[str, float]:
    """Print a line for each set of answers, and return its answers per CPU-second."""
    paths = [*sorted((tree / "libs").iterdir()), tree / "services", tree / "proto"]
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
    done = subprocess.run(
        [sys.executable, "-P", __file__, "--judge", str(lot)],
        input=json.dumps(work).encode(),
        stdout=subprocess.PIPE,
        env={**os.environ, **threads, "PYTHONPATH": os.pathsep.join(map(str, paths))},
        check=False,
    )
    if done.returncode:
        raise SystemExit(f"The judge of {tree} failed.")
    rates = {}
    for name, spent in json.loads(done.stdout).items():
        count = len(work[name]) - 1
        rates[name] = count / sum(spent.values())
        each = "".join(f"{1000 * spent.get(stage, 0) / count:12.1f}" for stage in STAGES)
        print(f"{name:10}{count:8}{rates[name]:16.1f}{each}", flush=True)
    return rates


def by_language() -> Work:
    from benchmarks.languages import examples
    from worldview_judging.languages import catalog

    count = _ANSWERS_PER_LANGUAGE + 1
    work = {}
    for code in catalog.codes():
        if sentences := [example.text for example in examples(code)]:
            # The files go by kind of case, so each answer draws on the whole of them.
            step = max(len(sentences) // _SENTENCES_PER_ANSWER, count)
            work[code] = ["\n".join(sentences[at::step][:_SENTENCES_PER_ANSWER]) for at in range(count)]
    return work


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("release", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--lot", type=int, default=32, help="answers in a lot (default: %(default)s)")
    parser.add_argument("--english-only", action="store_true", help="leave out the languages' examples")
    options = parser.parse_args()
    if not (options.release / "services" / "worldview_extractor").is_dir():
        parser.error(f"{options.release} is not a checkout of the source")
    try:
        lines = options.answers.read_bytes().splitlines()
        answers = [json.loads(line)["answer"] for line in lines if line.strip()]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read the answers in {options.answers}: {error!r}")
    if not answers or options.lot < 1:
        parser.error("there must be at least one answer, and at least one in a lot")
    answers.insert(
        0, "Tea is popular in Japan and in all of the world.\n\nLos chinos y el té son inseparables."
    )
    print(f"{'':10}{'answers':>8}{'per CPU-second':>16}{''.join(f'{s:>12}' for s in STAGES)}  (ms an answer)")
    before = measure(options.release.resolve(), {"release": answers}, options.lot)
    after = measure(ROOT, {"this tree": answers}, options.lot)
    print(f"This tree is {after['this tree'] / before['release']:.2f} times as fast.")
    if not options.english_only:
        print(f"Answers of {_SENTENCES_PER_ANSWER} example sentences, nearly all of which name a culture:")
        measure(ROOT, by_language(), options.lot)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--judge"]:
        json.dump(judge(json.load(sys.stdin), int(sys.argv[2])), sys.stdout)
    else:
        main()
