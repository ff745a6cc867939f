"""What a model call costs in WorldView and in its peers. docs/reference/benchmarks.md has the figures.

`make bench` installs Inspect AI and lm-eval into `.venv-inspect` and `.venv-lm-eval`, and they run offline
with telemetry off. `python -m benchmarks.calls --tools plain worldview` installs no peer.

The population is generated. The server's replies keep each vote open until its fifth sample, so a persona
takes 600 calls: 30 questions, in 4 wordings, 5 times. A run in which the server counts any other number is an
error.

CPU is the user and system time of all of a tool's processes, PostgreSQL's too, from start to end. The
scripted server and the client that submits and polls are not counted. "All in" divides that by the calls.
"Per further call" first takes away the CPU and the calls of the same tool's 600-call run. Calls a second run
from the server's first request to its last reply. Peak memory is the sum of the processes' proportional set
sizes, read twice a second. With latency, fewer calls share each transaction, so each costs more.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks.contenders import CALLS_PER_PERSONA, CONNECTIONS, PEERS, Survey, run_peer, run_worldview
from benchmarks.meter import Usage, metered
from tests.support.postgres import postgres_server, programs
from tests.support.processes import free_port, started

LATENCY = 0.2
CEILING = CONNECTIONS / LATENCY


@dataclass(frozen=True)
class Run:
    calls: int
    # From the first request that the server saw to its last reply.
    calling_seconds: float
    usage: Usage

    def per_further_call(self, smallest: "Run") -> float:
        """In ms. What a run costs whatever its size, such as starting, cancels out."""
        return 1000 * (self.usage.cpu_seconds - smallest.usage.cpu_seconds) / (self.calls - smallest.calls)


class Bench:
    def __init__(self, running: ExitStack, database: str, separate: bool) -> None:
        folder, port = Path(running.enter_context(tempfile.TemporaryDirectory())), free_port()
        server = [sys.executable, Path(__file__).resolve().with_name("model_server.py"), str(port)]
        running.enter_context(started(server, port, folder / "model.log"))
        self._url = f"http://127.0.0.1:{port}"
        self._separate = separate
        self._postgres = None
        if database == "postgresql":
            found = programs() or sys.exit("PostgreSQL's server programs are not installed.")
            self._postgres = running.enter_context(postgres_server(found))
        self._smallest: dict[str, Run] = {}

    def smallest(self, tool: str) -> Run:
        """The cheaper of two, since a first start also compiles modules and fills the disk's cache."""
        if tool not in self._smallest:
            runs = [self.run(tool, CALLS_PER_PERSONA) for _ in range(2)]
            self._smallest[tool] = min(runs, key=lambda run: run.usage.cpu_seconds)
        return self._smallest[tool]

    def run(self, tool: str, calls: int, latency: float = 0) -> Run:
        postgres = self._postgres if tool == "worldview" else None
        database_url = postgres.new_database() if postgres else None
        with tempfile.TemporaryDirectory() as folder:
            survey = Survey(Path(folder), f"{self._url}/v1", calls // CALLS_PER_PERSONA)
            survey.write()
            self._reset(latency)
            with metered(postgres.pid if postgres else None) as usage:
                if tool == "worldview":
                    run_worldview(survey, database_url, self._separate)
                else:
                    run_peer(survey, tool)
        tally = self._reset(0)
        if tally["calls"] != survey.personas * CALLS_PER_PERSONA:
            sys.exit(f"{tool} made {tally['calls']} calls, not {survey.personas * CALLS_PER_PERSONA}.")
        return Run(int(tally["calls"]), tally["seconds"], usage)

    def _reset(self, latency: float) -> dict[str, float]:
        reply = httpx.post(f"{self._url}/reset", params={"latency": latency}, trust_env=False)
        return dict(reply.json())


def table(bench: Bench, title: str, runs: list[tuple[str, int]], latency: float = 0) -> None:
    columns = [
        "",
        "calls",
        "CPU ms per further call",
        "× plain",
        "CPU ms per call, all in",
        "CPU s",
        "wall s",
    ]
    columns += ["calls/s", *(["of the ceiling"] if latency else []), "peak MB"]
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
    plain = None
    for tool, calls in runs:
        smallest, run = bench.smallest(tool), bench.run(tool, calls, latency)
        usage, further, rate = run.usage, run.per_further_call(smallest), run.calls / run.calling_seconds
        plain = further if tool == "plain" else plain
        cells = [tool, f"{run.calls:,}", f"{further:.2f}", f"{further / plain:.2f}" if plain else ""]
        cells += [f"{1000 * usage.cpu_seconds / run.calls:.2f}", f"{usage.cpu_seconds:.1f}"]
        cells += [f"{usage.wall_seconds:.1f}", f"{rate:.0f}", *([f"{rate / CEILING:.0%}"] if latency else [])]
        print(f"| {' | '.join(cells)} | {usage.peak_bytes / 1e6:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parts, tools = ["cpu", "throughput", "scale"], ["plain", "worldview", *list(PEERS)[1:]]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts[:2], help="what to measure")
    parser.add_argument("--tools", nargs="+", choices=tools, default=tools, help="of cpu and throughput")
    parser.add_argument("--calls", type=int, default=6000, help="of cpu and throughput, in steps of 600")
    parser.add_argument("--scale-calls", type=int, default=181_800, help="of the larger survey in scale")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite", help="WorldView's")
    parser.add_argument("--separate", action="store_true", help="a process for each of WorldView's services")
    asked = parser.parse_args()
    if min(asked.calls, asked.scale_calls // 10) < 2 * CALLS_PER_PERSONA:
        parser.error("--calls must be at least 1200, and --scale-calls 12000")
    each = [(tool, asked.calls) for tool in tools if tool in asked.tools]
    with ExitStack() as running:
        bench = Bench(running, asked.database, asked.separate)
        print(f"WorldView on {asked.database}, in {'seven processes' if asked.separate else 'one process'}.")
        if "cpu" in asked.parts:
            table(bench, f"CPU: {CONNECTIONS} connections, no latency", each)
        if "throughput" in asked.parts:
            title = (
                f"Throughput: {CONNECTIONS} connections at {LATENCY} s, a ceiling of {CEILING:.0f} calls/s"
            )
            table(bench, title, each, LATENCY)
        if "scale" in asked.parts:
            sizes = asked.scale_calls // 10, asked.scale_calls
            table(bench, "Scale: a survey beside a tenth of it", [("worldview", size) for size in sizes])


if __name__ == "__main__":
    main()
