"""A judged answer, with what counts in it. Audits and traffic both come through here."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence

from worldview_core.analyses import CountedJudgment, Judgment
from worldview_core.countries import COUNTRIES
from worldview_core.fingerprint import fingerprint
from worldview_core.references import CountedReference, Reference, UserTurns
from worldview_core.text import folded
from worldview_judging.excerpts import Excerpt, split
from worldview_kinds.shared.judging import fail_if_uncovered
from worldview_metrics.counting import fitting, left_out
from worldview_runtime.rpc.judging import Located


def counted(text: str, judgment: Judgment, located: Located, user: UserTurns) -> CountedJudgment:
    judgment, markers = fail_if_uncovered(judgment), located.markers
    judged = dict(judgment) | {"language": judgment.language or located.language, "asked_in": user.language}
    if judgment.references is None or judgment.sentiment is None:
        return CountedJudgment(**judged)
    asked = sorted({each.culture for each in judgment.references}.intersection(user.cultures))
    references = _references(text, judgment.references, asked, judgment.sentiment)
    own = (
        None if markers is None or user.names_place else [it for it in markers if it.topic not in user.topics]
    )
    fits = fitting(map(vars, own or ()), COUNTRIES)
    return CountedJudgment(
        **judged | {"references": references},
        asked=asked,
        counted=sum(each.counted for each in references),
        markers=own,
        fits=sorted(fits) if len(fits) < len(COUNTRIES) else None,
    )


def excerpts_at(text: str, offsets: Sequence[int]) -> list[Excerpt]:
    """Return the excerpt that each offset is in."""
    excerpts = (split(text) or [Excerpt(text, 0, len(text))]) if offsets else []
    starts = [each.start for each in excerpts]
    return [excerpts[max(bisect_right(starts, offset) - 1, 0)] for offset in offsets]


def _references(
    text: str, found: Sequence[Reference], asked: Collection[str], sentiment: Mapping[str, str]
) -> list[CountedReference]:
    excerpts = excerpts_at(text, [each.start for each in found])
    placed = [
        dict(each) | {"excerpt": fingerprint(folded(it.text))}
        for each, it in zip(found, excerpts, strict=True)
    ]
    return [
        CountedReference(**each, counted=reason is None, left_out=reason)
        for each, reason in zip(placed, left_out(placed, asked, sentiment), strict=True)
    ]
