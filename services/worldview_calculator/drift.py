"""The formulas of monitors, from request to response."""

import math
from collections.abc import Iterable
from dataclasses import asdict

import numpy as np

from worldview_calculator import arrays
from worldview_metrics import drift
from worldview_proto.v1 import calculator_pb2 as pb
from worldview_runtime.rpc import wire

_MOST_MULTIPLES = 16


def assess_audit(request: pb.AssessAuditRequest) -> pb.Assessment:
    pooled = request.pooled if request.HasField("pooled") else 1.0
    _check_sizes([pooled, *request.multiples])
    found = drift.assess_audit(
        _answers(request.baseline),
        _answers(request.run) if request.HasField("run") else None,
        drift.Rule(**wire.fields(request.rule)),
        pooled=pooled,
        multiples=request.multiples,
        seed=request.seed,
    )
    return _assessment(found)


def size_audit(request: pb.SizeAuditRequest) -> pb.AuditSize:
    _check_sizes([request.have, request.most, request.fall, request.useful])
    terms = {name: getattr(request, name) for name in ("have", "fall", "most", "useful", "grow")}
    rule = drift.Rule(**wire.fields(request.rule))
    return pb.AuditSize(**asdict(drift.choose_size(_answers(request.baseline), rule, **terms)))


def compare_languages(request: pb.CompareLanguagesRequest) -> pb.CompareLanguagesResponse:
    languages, accuracy = list(map(_answers, request.languages)), [each.values for each in request.accuracy]
    found = drift.compare_languages(languages, accuracy, seed=request.seed)
    return pb.CompareLanguagesResponse(differences=[pb.LanguageDifference(**asdict(each)) for each in found])


def assess_survey(request: pb.AssessSurveyRequest) -> pb.Assessment:
    _check_sizes(request.multiples)
    found = drift.assess_survey(
        arrays.scales(request.scales),
        arrays.panel(request.panel, request.scales),
        [arrays.votes(each) for each in request.baselines],
        arrays.votes(request.run) if request.HasField("run") else None,
        drift.Rule(**wire.fields(request.rule)),
        sampled=request.sampled,
        multiples=request.multiples,
    )
    return _assessment(found)


def assess_judge(request: pb.AssessJudgeRequest) -> pb.AssessJudgeResponse:
    before, after = arrays.observations(request.before), arrays.observations(request.after)
    return pb.AssessJudgeResponse(shifts=drift.judge_shifts(before, after))


def _check_sizes(sizes: Iterable[float]) -> None:
    usable = [0 < each < math.inf for each in sizes]
    if len(usable) > _MOST_MULTIPLES or not all(usable):
        raise ValueError(f"Give fewer than {_MOST_MULTIPLES} multiples, each a number above 0.")


def _answers(given: pb.AuditAnswers) -> drift.Answers:
    return drift.Answers(arrays.observations(given.scored), np.array(given.refused, dtype=np.int64))


def _assessment(found: drift.Assessment) -> pb.Assessment:
    response = pb.Assessment(
        detectable_fall=found.detectable_fall,
        with_more=[pb.Fall(size=each) for each in found.with_more],
        ceiling=found.ceiling,
        at_best=found.at_best,
    )
    sent = pb.Finding.DESCRIPTOR.fields_by_name
    for each in found.findings:
        fields = {name: value for name, value in asdict(each).items() if name in sent}
        response.findings.add(primary=each.weight is None, **fields)
    for row, baseline_row in found.changed:
        response.changed.add(a=baseline_row, b=row)
    return response
