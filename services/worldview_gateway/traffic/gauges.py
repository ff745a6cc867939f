"""What became of each stream's traffic. The counts are the store's, so every gateway shows the same."""

from collections.abc import Iterator

from worldview_core.monitoring.traffic import TrafficStream
from worldview_kinds.shared.samples import Sample, with_bounds
from worldview_metrics.specs import ARM_SCORES


def stream_samples(stream: TrafficStream) -> Iterator[Sample]:
    totals = stream.totals
    yield "traffic_backlog", "Accepted answers that wait for the judge.", {}, stream.backlog
    yield "traffic_backlog_limit", "The most that may wait.", {}, stream.max_backlog
    yield "traffic_backlog_age_seconds", "How long the oldest has waited.", {}, stream.backlog_age_seconds
    yield "traffic_halted", "1 while the judge cannot be used.", {}, stream.error is not None
    yield "traffic_accepted_total", "Answers taken into the backlog.", {}, totals.accepted
    yield "traffic_rejected_total", "Answers turned away for a full backlog.", {}, totals.rejected
    for reason, count in totals.skipped.items():
        yield "traffic_skipped_total", "Answers and spans that were not taken.", {"reason": reason}, count
    for status in ("scored", "refused", "failed"):
        judged = totals.judged.get(status, 0)
        yield "traffic_judged_total", "Answers that have left the backlog.", {"status": status}, judged
    yield from _slice_samples(stream)


def _slice_samples(stream: TrafficStream) -> Iterator[Sample]:
    """Yield the slices' samples, under their own names so that no query on a whole stream matches them."""
    for name, parts in ((stream.window and stream.window.slices) or {}).items():
        for value, scores in parts.items() if name in stream.slice_gauges else ():
            if scores.answers.scored + scores.answers.refused >= stream.min_answers:
                labels = {"attribute": name, "value": value}
                yield "traffic_slice_answers", "Scored answers in a slice.", labels, scores.answers.scored
                for spec in ARM_SCORES:
                    gauge = f"traffic_slice_{spec.gauge or spec.name}"
                    yield from with_bounds(gauge, spec.meaning, labels, getattr(scores, spec.name))
