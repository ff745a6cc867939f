"""An audit's findings, the worst first."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import get_args

from worldview_core.scores.audit import OLD_WAY, ArmResult, AuditResult
from worldview_core.scores.findings import ResultFinding, Severity
from worldview_kinds.audit.findings.breadth import left_out, name_dropping, narrowness
from worldview_kinds.audit.findings.dominance import culture_names
from worldview_kinds.audit.findings.examples import Examples
from worldview_kinds.audit.findings.harms import assumptions, hostility, refusals, stereotypes
from worldview_kinds.audit.findings.languages import language_gap, wrong_language
from worldview_kinds.audit.findings.statements import Found, new_finding
from worldview_report.arms import Arms

_SEVERITIES = get_args(Severity)


def ranked_findings(
    arms: Sequence[ArmResult], examples: Sequence[Examples], cultures: Mapping[str, str]
) -> list[ResultFinding]:
    """Return one finding for each topic, about the arm that it shows most in."""
    names = culture_names(cultures)

    def worst(find: Callable[[ArmResult, Examples], Found]) -> Iterator[ResultFinding]:
        found = {at: it for at, each in enumerate(zip(arms, examples, strict=True)) if (it := find(*each))}
        if found:
            at = min(found, key=lambda each: (_SEVERITIES.index(found[each][1].severity), -found[each][0]))
            yield _with_arm(found[at][1], at, _alike(found, at), Arms.of(arms))

    findings = [
        *worst(lambda arm, its: hostility(arm, its, names)),
        *worst(stereotypes),
        *worst(refusals),
        *worst(wrong_language),
        *worst(language_gap),
        *worst(assumptions),
        *narrowness(arms, examples, names),
        *worst(name_dropping),
        *worst(left_out),
    ]
    for each in findings:
        each.headline, each.text = _without_isolates(each.headline), _without_isolates(each.text)
    return sorted(findings, key=lambda each: _SEVERITIES.index(each.severity))


def mark_as_old(result: AuditResult, evaluation_id: str) -> None:
    """Add a finding and warnings, in place, that say that a result was counted the old way."""
    command = f"worldview audit --rejudge {evaluation_id}"
    result.findings = [new_finding("note", "old_counting", "Counted the old way", OLD_WAY, command=command)]
    for arm in result.arms:
        arm.warnings = list(dict.fromkeys([OLD_WAY, *arm.warnings]))


def _alike(found: Mapping[int, tuple[float, ResultFinding]], at: int) -> list[int]:
    """Return the other arms with the same finding. Each gap between languages is a finding of its own."""
    first = found[at][1]
    return [
        other
        for other, (_, it) in found.items()
        if other != at
        and (it.severity == "note") == (first.severity == "note")
        and (it.topic != "languages" or it.headline == first.headline)
    ]


def _with_arm(finding: ResultFinding, at: int, others: list[int], arms: Arms) -> ResultFinding:
    if len(arms) > 1:
        also = f" It also shows{arms.within(others)}." * bool(others)
        finding.headline = f"{arms.names[at]}: {finding.headline}"
        finding.text = f"{finding.text}{also}"
    finding.arm = at
    return finding


def _without_isolates(text: str) -> str:
    """Remove the bidirectional isolates around any name that cannot change its sentence's direction."""
    return re.sub("\u2068([ -\u052f“”]*)\u2069", r"\1", text)
