"""Scoring each stream's window, its slices and its days anew when answers have entered or left them.

A stream then rests for ten times as long as that took, or a quarter of its window if that is shorter.
Intervals cluster by conversation or trace. Answers that an earlier judge judged are left out of the window,
and a warning counts them. A day on which the judge changed has a point for each judge. Of a day with over
50,000 answers, an even sample of that many counts.
"""

import time
from collections.abc import Iterator
from contextlib import suppress

from worldview_core import limits
from worldview_core.chatbots.calls import Scope
from worldview_core.errors import HaltError, UnavailableError
from worldview_core.judges import BUILTIN, Judge
from worldview_core.monitoring.traffic import Window
from worldview_core.scores.audit import JudgeIdentity, Scores
from worldview_datasets.bundled import taxonomy
from worldview_kinds.audit.findings.caveats import caveats
from worldview_runtime.rpc.calculator import Calculator
from worldview_runtime.rpc.judging import Judges
from worldview_store.database import Database
from worldview_store.evidence.tallies import Group
from worldview_store.traffic import history, streams, windows

_LEASE_SECONDS = 30
# A busy window is always changing. It rests this many times as long as it took, to leave time for judging.
_REST_FACTOR = 10
# A day is a point from so many scored answers on, or from `min_answers` if that is fewer. A quiet stream
# fills its window over several days, and would otherwise have no history.
_DAY_ANSWERS = 10


class WindowScorer:
    def __init__(self, database: Database, calculator: Calculator, judges: Judges) -> None:
        self._database = database
        self._calculator = calculator
        self._judges = judges
        self._cultures = [culture.id for culture in taxonomy()]
        self._leased_at = 0.0

    async def score_windows(self) -> None:
        # The read spares an idle store a write transaction at every poll.
        while await self._database.read(windows.any_changed) and (
            stream := await self._database.write(windows.claim, _LEASE_SECONDS)
        ):
            started = self._leased_at = time.monotonic()
            # The days come first, so that whoever sees the window finds its answers in the history too.
            await self._score_days(stream)
            if stream.judge_fingerprint:
                await self._score_window(stream)
            rest = max(1, _REST_FACTOR * (time.monotonic() - started))
            await self._database.write(
                windows.postpone, stream, min(rest, streams.spec_of(stream).window_seconds / 4)
            )

    async def _score(self, stream: streams.Row, group: Group) -> Scores:
        # With many slices or days, the work outlasts a lease, and every other worker would begin it too.
        if time.monotonic() - self._leased_at > _LEASE_SECONDS / 3:
            self._leased_at = time.monotonic()
            await self._database.write(windows.postpone, stream, _LEASE_SECONDS)
        return await self._calculator.score(Scope(stream.team), group, self._cultures, 0)

    async def _score_days(self, stream: streams.Row) -> None:
        least = min(_DAY_ANSWERS, streams.spec_of(stream).min_answers)
        for day in await self._database.read(history.changed, stream.id):
            group, newest = await self._database.read(windows.tally_day, day, self._cultures)
            scores = await self._score(stream, group) if group.counts.scored >= least else None
            await self._database.write(history.publish, day, scores, newest)

    async def _score_window(self, stream: streams.Row) -> None:
        spec = streams.spec_of(stream)
        tally = await self._database.read(windows.tally, stream, self._cultures)
        group, counts = tally.group, tally.group.counts
        slices: dict[str, dict[str, Scores]] = {}
        if tally.shown_until is None:
            scores = None
            warnings = [f"Scores need {spec.min_answers:,} scored answers; the window has {counts.scored:,}."]
        else:
            scores = await self._score(stream, group)
            for name, parts in tally.slices.items():
                slices[name] = {
                    it: await self._score(stream, part) for it, part in parts.items() if part.statuses
                }
            warnings = [*caveats(scores, group, set()), *_slice_warnings(tally)]
        if tally.foreign:
            warnings.append(f"Answers left out because another judge judged them: {tally.foreign:,}.")
        if tally.capped:
            warnings.append(
                f"Only the newest {limits.WINDOW_ANSWERS:,} answers count. Lower the sample rate."
            )
        judge = JudgeIdentity(name=spec.judge, fingerprint=stream.judge_fingerprint)
        if spec.judge == BUILTIN:
            builtin = Judge(None, tuple(taxonomy()))
            # The scores are worth more than the figures beside them.
            with suppress(UnavailableError, HaltError):
                judge = await self._judges.identity(
                    Scope(stream.team), builtin, judge.fingerprint, group.met, non_cultural=spec.non_cultural
                )
        window = Window(
            since=tally.since,
            until=stream.now,
            judge=judge,
            answers=counts,
            scores=scores,
            slices=slices,
            warnings=warnings,
        )
        await self._database.write(windows.publish, stream, tally, window)


def _slice_warnings(tally: windows.Tally) -> Iterator[str]:
    total = tally.group.statuses.total()
    for name, values in tally.values.items():
        if (without := total - values.total()) > 0:
            yield f"Answers with no value for `{name}`: {without:,} of {total:,}."
        if len(values) > limits.SLICE_VALUES:
            yield (
                f"`{name}` has {len(values):,} values. Only the commonest {limits.SLICE_VALUES} are scored. "
                "Slice by an attribute with fewer."
            )
