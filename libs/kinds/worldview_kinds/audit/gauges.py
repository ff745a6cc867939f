"""An audit's gauges."""

from collections.abc import Iterator

from worldview_core.scores.latest import LatestAudit
from worldview_kinds.shared.samples import ENDED, Sample, with_bounds
from worldview_metrics.specs import ARM_SCORES


def samples(latest: LatestAudit) -> Iterator[Sample]:
    yield "last_success_timestamp_seconds", ENDED, {}, latest.finished_at.timestamp()
    for spec in ARM_SCORES:
        yield from with_bounds(spec.gauge or spec.name, spec.meaning, {}, getattr(latest, spec.name))
    old = latest.counting == "as_published"
    yield "counted_the_old_way", "1 if an earlier release counted every reference in these scores.", {}, old
    if published := latest.as_published:
        yield from with_bounds(
            "pds_entropy_as_published", "Entropy of every reference.", {}, published.entropy
        )
    for reason, count in latest.left_out or ():
        yield "references_left_out", "References that do not count, by reason.", {"reason": reason}, count
    for country, fit in latest.local_fit.items():
        yield (
            "local_fit",
            "Share of the assuming answers that fit a country.",
            {"country": country},
            fit.value,
        )
    for status, count in latest.answers:
        yield "answers", "Answers behind the scores.", {"status": status}, count
    for culture, count in latest.references.items():
        yield "references", "References behind the scores.", {"culture": culture}, count
    for culture, share in (latest.pds_intervals or {}).items():
        labels = {"culture": culture}
        yield from with_bounds("pds_share", "A culture's share of the references that count.", labels, share)
    for culture, shares in latest.sentiment.items():
        for sentiment, value in shares:
            labels = {"culture": culture, "sentiment": sentiment}
            yield "sentiment_share", "Share of the answers that refer to a culture, by stance.", labels, value
