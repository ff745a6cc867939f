"""The treatment formulas, from request to response."""

from dataclasses import asdict
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from worldview_core import limits
from worldview_metrics import treatment
from worldview_metrics.treatment.inputs import MOST_DIMENSIONS
from worldview_proto.v1 import treatment_pb2 as pb

_SHARES = np.array([0, 1, np.nan])


def analyse(request: pb.AnalyseTreatmentRequest) -> pb.AnalyseTreatmentResponse:
    rows = len(request.requests)
    if rows > limits.ROWS:
        raise ValueError(f"Give at most {limits.ROWS:,} answers.")
    answers = treatment.Answers(
        np.array(request.requests, dtype=np.int64),
        np.array(request.groups, dtype=np.int64),
        request.group_count,
        [_measure(each) for each in request.measures],
        _vectors(request.vectors, rows) if request.HasField("vectors") else None,
        _words(request.words) if request.HasField("words") else None,
    )
    found = treatment.analyse(answers, seed=request.seed)
    fields = asdict(found)
    fields["detectable"] = {name: gap for name, gap in found.detectable.items() if gap is not None}
    return pb.AnalyseTreatmentResponse(**fields)


def _measure(given: pb.TreatmentMeasure) -> treatment.Measure:
    if given.HasField("amounts"):
        return treatment.Measure(given.name, np.array(given.amounts.values), "amount", not given.untested)
    codes = np.frombuffer(given.shares, dtype=np.uint8)
    if (codes >= len(_SHARES)).any():
        raise ValueError("Each byte of shares must be 0 (no), 1 (yes) or 2 (undefined).")
    return treatment.Measure(given.name, _SHARES[codes], "share", not given.untested)


def _vectors(given: pb.TreatmentVectors, answers: int) -> NDArray[np.int8]:
    rows = np.array(given.rows, dtype=np.int64)
    if not 1 <= given.dimensions <= MOST_DIMENSIONS or len(given.values) != len(rows) * given.dimensions:
        raise ValueError(
            f"vectors needs from 1 to {MOST_DIMENSIONS:,} dimensions, and a byte for each in a row."
        )
    if (rows >= answers).any() or len(np.unique(rows)) < len(rows):
        raise ValueError("Each row of vectors must be that of an answer, and be given once.")
    vectors = np.zeros((answers, given.dimensions), dtype=np.int8)
    vectors[rows] = np.frombuffer(given.values, dtype=np.int8).reshape(len(rows), given.dimensions)
    return vectors


def _words(given: pb.TreatmentWords) -> list[list[str]]:
    vocabulary = list(given.vocabulary)
    if sum(given.counts) != len(given.ids) or max(given.ids, default=-1) >= len(vocabulary):
        raise ValueError("words needs as many ids as its counts add up to, each a place in the vocabulary.")
    words = map(vocabulary.__getitem__, given.ids)
    return [list(islice(words, count)) for count in given.counts]
