"""Scoring each stream's window anew when answers have entered it or left it."""

import time
from contextlib import suppress

from worldview_core import limits
from worldview_core.chatbots.calls import Scope
from worldview_core.errors import HaltError, UnavailableError
from worldview_core.judges import BUILTIN, Judge
from worldview_core.monitoring.traffic import Window
from worldview_core.scores.audit import JudgeIdentity
from worldview_datasets.bundled import taxonomy
from worldview_kinds.audit.findings.caveats import caveats
from worldview_runtime.rpc.calculator import Calculator
from worldview_runtime.rpc.judging import Judges
from worldview_store.database import Database
from worldview_store.traffic import streams, windows

_LEASE_SECONDS = 30
# A busy window is always changing. It rests this many times as long as it took, to leave time for judging.
_REST = 10


class WindowScorer:
    def __init__(self, database: Database, calculator: Calculator, judges: Judges) -> None:
        self._database = database
        self._calculator = calculator
        self._judges = judges

    async def score_windows(self) -> None:
        # The read spares an idle store a write transaction at every poll.
        while await self._database.read(windows.any_changed) and (
            stream := await self._database.write(windows.claim, _LEASE_SECONDS)
        ):
            await self._score(stream)

    async def _score(self, stream: streams.Row) -> None:
        started = time.monotonic()
        spec, cultures = streams.spec_of(stream), [culture.id for culture in taxonomy()]
        tally = await self._database.read(windows.tally, stream, cultures)
        group, counts = tally.group, tally.group.counts
        if tally.shown_until is None:
            scores = None
            warnings = [f"Scores need {spec.min_answers:,} scored answers; the window has {counts.scored:,}."]
        else:
            scores = await self._calculator.score(Scope(stream.team), group, cultures, 0)
            warnings = caveats(scores, group, set())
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
            warnings=warnings,
        )
        rest = min(max(1, _REST * (time.monotonic() - started)), spec.window_seconds / 4)
        await self._database.write(windows.publish, stream, tally, window, rest)
