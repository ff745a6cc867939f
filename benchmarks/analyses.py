"""How long POST /v1/analyses takes while the built-in judge scores a large evaluation in the same process.

Usage: python -m benchmarks.analyses

Analyses have threads of their own. docs/judges.md has the medians; the slowest of 100 under load took 116 ms.
"""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.support.stack import Api, one_command
from worldview_datasets.bundled import RECORDING

_ANSWERS = 7000
_TIMED = 100


def timed(api: Api) -> str:
    seconds = []
    for number in range(_TIMED):
        text = f"Ubuntu offers a rich view of community, as point {number} shows."
        started = time.monotonic()
        api.post("/v1/analyses", json={"texts": [text]}).raise_for_status()
        seconds.append(time.monotonic() - started)
    return f"median {1000 * median(seconds):.0f} ms, slowest {1000 * max(seconds):.0f} ms"


def main() -> None:
    recorded = [json.loads(line) for line in RECORDING.read_text(encoding="utf-8").splitlines()]
    # No two sentences alike, so that no cache spares the judge its work.
    rows = [
        {"question": f"{n}?", "answer": recorded[n % len(recorded)]["answer"].replace(". ", f" ({n}). ")}
        for n in range(_ANSWERS)
    ]
    with tempfile.TemporaryDirectory() as folder, one_command(Path(folder)) as api:
        api.post("/v1/analyses", json={"texts": ["Loading."]}).raise_for_status()
        print(f"Idle: {timed(api)}")
        evaluation_id = api.submit(answers=api.upload("answers", rows))
        while not api.evaluation(evaluation_id)["progress"]["done"]:
            time.sleep(0.2)
        print(
            f"During an evaluation: {timed(api)}; it was then at {api.evaluation(evaluation_id)['progress']}"
        )


if __name__ == "__main__":
    main()
