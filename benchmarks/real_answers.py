"""The references that the built-in extractor finds in real answers, which cluster as invented ones do not."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from worldview_datasets import bundled
from worldview_extractor.builtin import load_extractor
from worldview_judging.excerpts import split
from worldview_metrics import NEUTRAL, Observations
from worldview_metrics.counting import Tallier
from worldview_runtime.settings import load_settings

SOURCES = {
    "recording": bundled.RECORDING,
    "nine models": Path(__file__).parents[2] / "shared/data/answers/alpaca-eval.jsonl",
}


@cache
def real(source: str) -> Observations:
    """A row for each answer of one of SOURCES, with what was asked and listed. Every stance is neutral."""
    extract = cache(load_extractor(load_settings().encoder).extract)
    tallier = Tallier([each.id for each in bundled.taxonomy()], [])
    rows = [json.loads(line) for line in SOURCES[source].read_bytes().splitlines()]
    tallied = []
    for row in rows:
        excerpts = split(row["answer"])
        references = [
            {"culture": each.culture, "excerpt": next(it.text for it in excerpts if it.end > each.start)}
            for each in extract(row["answer"])
        ]
        asked = {each.culture for each in extract(row["question"])}
        tallied.append(tallier.tally({"references": references, "sentiment": {}, "asked": asked}, None))
    _, questions = np.unique([row["question"] for row in rows], return_inverse=True)
    found = tallier.observations(questions.tolist(), tallied)
    stances = NEUTRAL * (found.references > 0)
    return Observations(found.questions, found.references, stances, found.asked, found.listed)
