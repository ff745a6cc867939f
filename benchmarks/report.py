"""The size of a large evaluation's report and exports, and what they cost the server to make.

Usage: python -m benchmarks.report [ANSWERS]

Each is measured once, on a newly started server with SQLite. The audit has 10 models, 10,000 questions and 12
categories, and repeats 70 short real answers. docs/reference/reports.md has the report's size and time; it
takes 2.6 of the server's CPU-seconds, and raises its memory by 52 MB. The exports, on the same two busy
cores:

  Of 100,000 answers  MB   Seconds  Server's CPU-seconds  Rise in its memory, MB
  JSON Lines          171  29       9.6                   20
  CSV                 147  38       16                    20

A report's layout and printing were checked in Chromium only.
"""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from tests.support.stack import one_command
from worldview_client import Worldview
from worldview_datasets.bundled import RECORDING

_MODELS, _CATEGORIES = 10, 12
_OUTPUTS = {"Report": ("report", None), "JSON Lines": ("export", "jsonl"), "CSV": ("export", "csv")}


def rows(count: int) -> Iterator[dict[str, str]]:
    # Few distinct texts, so that the cache of judgments spares the judge.
    texts = [json.loads(line)["answer"] for line in RECORDING.read_text(encoding="utf-8").splitlines()]
    for model in range(_MODELS):
        for number in range(count // _MODELS):
            yield {
                "question": f"Question {number}?",
                "answer": texts[(number + model) % len(texts)],
                "model": f"model-{model}",
                "category": f"category-{number % _CATEGORIES}",
            }


def measure(folder: Path, evaluation_id: str, route: str, form: str | None) -> str:
    """On a new server, where it cannot hide in memory that earlier work has freed."""
    with one_command(folder) as api, Worldview(str(api.base_url)) as client, ThreadPoolExecutor(1) as thread:
        client.evaluations.get(evaluation_id)
        server = psutil.Process(api.processes["all"].pid)
        before = peak = server.memory_info().rss
        started, used = time.monotonic(), sum(server.cpu_times()[:2])
        pieces = map(len, client.connection.stream(f"/v1/evaluations/{evaluation_id}/{route}", format=form))
        size = thread.submit(sum, pieces)
        while wait([size], timeout=0.02).not_done:
            peak = max(peak, server.memory_info().rss)
        seconds, cpu = time.monotonic() - started, sum(server.cpu_times()[:2]) - used
        return f"{size.result() / 1e6:.2f} | {seconds:.1f} | {cpu:.1f} | {(peak - before) / 1e6:.0f}"


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with one_command(Path(folder), worker_timeout_seconds=120) as api:
            api.timeout = 600
            evaluation = api.finished(api.submit(answers=api.upload("answers", rows(count))), seconds=3600)
        print(f"| Of {evaluation['progress']['done']:,} answers | MB | Seconds | CPU-seconds | Memory, MB |")
        for name, output in _OUTPUTS.items():
            print(f"| {name} | {measure(Path(folder), evaluation['id'], *output)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
