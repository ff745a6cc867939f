"""The time and memory that scoring and comparing two arms take, as the questions grow."""

import time
import tracemalloc

import numpy as np

from worldview_metrics import NEUTRAL, Observations, compare, score


def _arm(questions: int, generator: np.random.Generator) -> Observations:
    references = generator.multinomial(3 * (generator.random(questions) < 0.5), [1 / 8] * 8)
    return Observations(np.arange(questions), references, NEUTRAL * (references > 0))


def main() -> None:
    generator = np.random.default_rng(0)
    print("| Questions | CPU-seconds | Peak MB |\n|---|---|---|")
    for questions in (10_000, 100_000, 200_000):
        a, b = _arm(questions, generator), _arm(questions, generator)
        tracemalloc.start()
        started = time.process_time()
        score(a)
        compare(a, b)
        peak = tracemalloc.get_traced_memory()[1]
        print(f"| {questions:,} | {time.process_time() - started:.1f} | {peak / 1e6:.0f} |")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
