"""What it costs to judge traffic at one load and at ten times that, and to score the largest window.

Usage: python -m benchmarks.traffic [load] [window]

`load` sends one stream a batch each second, and prints each process's CPU time less its idle use. Polling,
requests and scoring are shared by more answers under a heavier load, so each answer costs less. A busy
machine scores its windows less often, so on an idle one the worker and the calculator take more.

`window` has three slices of ten values each. Its time includes the process's idle use and the benchmark's
polls, but not the scoring of the days of history.
"""

import json
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import count, islice
from pathlib import Path
from typing import Any

import psutil

from tests.support.postgres import postgres_server, programs
from tests.support.processes import until
from tests.support.stack import one_command, separate_processes
from tests.support.traffic import Stream
from worldview_core import limits
from worldview_datasets.bundled import RECORDING

# Answers a second, sent as a batch each second.
_RATES = (1, 10)
_SECONDS = 30
_IDLE_SECONDS = 10
_COPIED = 100
_SLICES = ("market", "plan", "version")
_VALUES = 10


def conversations() -> Iterator[dict[str, Any]]:
    recorded = [json.loads(line) for line in RECORDING.read_text(encoding="utf-8").splitlines()]
    for number in count():
        each = recorded[number % len(recorded)]
        yield {
            "id": str(number),
            "question": each["question"],
            # No two sentences alike, so that no cache spares the judge its work.
            "answer": each["answer"].replace(". ", f" ({number}). "),
            "attributes": dict.fromkeys(_SLICES, number % _VALUES),
        }


def cpu_seconds(pid: int) -> float:
    """Return a process's, with those of its children, ended or not."""
    process = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True)))


def await_window(live: Stream, answers: int) -> None:
    def whole() -> bool:
        # Seldom, since the polls are part of what is measured.
        time.sleep(1)
        [stream] = (it for it in live.api.get("/v1/traffic").json()["items"] if it["name"] == live.name)
        return bool(stream["window"] and sum(stream["window"]["answers"].values()) == answers)

    until(whole, 1200)


class Meter:
    """The CPU time that each process has taken since it was made."""

    def __init__(self, pids: Mapping[str, int]) -> None:
        self._pids, self._began = pids, time.monotonic()
        self._before = {name: cpu_seconds(pid) for name, pid in pids.items()}

    def read(self) -> tuple[float, dict[str, float]]:
        """Return the seconds that have passed, and each process's CPU-seconds."""
        spent = {name: cpu_seconds(pid) - self._before[name] for name, pid in self._pids.items()}
        return time.monotonic() - self._began, spent


def load(folder: Path) -> None:
    with (
        postgres_server(programs()) as server,
        separate_processes(folder, database_url=server.new_database(), lease_seconds=10) as api,
    ):
        pids = {name: each.pid for name, each in api.processes.items()} | {"postgresql": server.pid}
        source, warming = conversations(), Stream(api)
        warming.send(list(islice(source, 20)))
        await_window(warming, 20)
        meter = Meter(pids)
        time.sleep(_IDLE_SECONDS)
        seconds, spent = meter.read()
        idle = {name: each / seconds for name, each in spent.items()}
        print(f"Idle: {sum(idle.values()):.3f} cores.")
        for rate in _RATES:
            live, sent = Stream(api), list(islice(source, rate * _SECONDS))
            meter, began = Meter(pids), time.monotonic()
            for second in range(_SECONDS):
                time.sleep(max(began + second - time.monotonic(), 0))
                live.send(sent[second * rate : (second + 1) * rate])
            await_window(live, len(sent))
            seconds, spent = meter.read()
            each_answer = {name: (each - idle[name] * seconds) / len(sent) for name, each in spent.items()}
            total, length = sum(each_answer.values()), sum(len(it["answer"]) for it in sent) // len(sent)
            print(f"{rate} a second, of {length} characters, were in the window after {seconds:.0f} s.")
            print("  CPU ms an answer:", *(f"{name} {1000 * it:.1f}," for name, it in each_answer.items()))
            print(f"  in all {1000 * total:.1f}, or {rate * total:.2f} cores above idle.")
            print(f"  A CPU-second: {1 / each_answer['worker']:.0f} by the worker, {1 / total:.0f} by all.")


def multiply(store: Path, times: int) -> None:
    """Copies of the judged rows, each a conversation of its own: judging so many would take long."""
    with closing(sqlite3.connect(store, timeout=30)) as connection, connection:
        connection.execute("CREATE TEMP TABLE copies AS SELECT * FROM traffic_answers")
        for _ in range(times - 1):
            connection.execute("UPDATE copies SET id = id || 'x', key = key || 'x', cluster = cluster || 'x'")
            connection.execute("INSERT INTO traffic_answers SELECT * FROM copies")


def window(folder: Path) -> None:
    with one_command(folder, lease_seconds=10) as api:
        live, pids = Stream(api, slices=_SLICES), {"all": api.processes["all"].pid}
        live.send(list(islice(conversations(), _COPIED)))
        await_window(live, _COPIED)
        multiply(folder / "data/worldview.sqlite", limits.WINDOW_ANSWERS // _COPIED)

        def scored_at() -> object:
            # The list is cheap, since it has no slices.
            return api.get("/v1/traffic").json()["items"][0]["window"]["until"]

        before, meter = scored_at(), Meter(pids)
        live.change(window_seconds=86_401)
        while scored_at() == before:
            time.sleep(1)
        seconds, spent = meter.read()
        print(f"A window of {limits.WINDOW_ANSWERS:,}: {spent['all']:.1f} s of CPU, in {seconds:.0f} s.")


def main() -> None:
    parts = {"load": load, "window": window}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
