"""Judging the backlog of traffic.

It is no DBOS workflow, since the rows are the queue. Calls name no evaluation and bypass the cache, which
keeps the texts out of the ledger and their digests out of the cache; the team's budget still counts them.

An answer on which the judge fails is tried again after 40 and 160 times `WORLDVIEW_RETRY_SECONDS`, and then
fails. If a worker dies, another judges its answers once their lease lapses, and pays again for their calls.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from worldview_core.analyses import CountedJudgment, Judgment
from worldview_core.chatbots.calls import Scope
from worldview_core.errors import HaltError, NotFoundError, UnavailableError, WorldviewError
from worldview_core.inclusivity import EMPTY_ANSWER
from worldview_core.judges import BUILTIN, Judge, Passage
from worldview_core.references import UserTurns
from worldview_datasets.bundled import taxonomy
from worldview_judging.refusals import is_refusal
from worldview_kinds.answers.counting import counted
from worldview_runtime.logs import logger
from worldview_runtime.rpc.judging import Judges, Located
from worldview_runtime.settings import Settings
from worldview_runtime.tasks import cancel, repeating, together
from worldview_store import endpoints
from worldview_store.database import Database
from worldview_store.traffic import backlog, streams
from worldview_store.traffic.backlog import Verdict, Waiting

log = logger("traffic")

_POLL_SECONDS = 0.5
_STREAMS_AT_ONCE = 16
_TURN_SECONDS = 10
_BATCH = 32
_ATTEMPTS = 3
# This multiplies `retry_seconds`. Generation has already retried the call, so only a longer wait can help.
_RETRY_FACTOR = 40
_CONTROL = Passage("Kant argued that duty comes first.")


class BacklogJudge:
    def __init__(self, database: Database, judges: Judges, settings: Settings) -> None:
        self._database = database
        self._judges = judges
        self._lease = settings.lease_seconds
        self._wait = settings.retry_seconds * _RETRY_FACTOR
        self._turns: dict[str, asyncio.Task[None]] = {}
        self._held: set[str] = set()
        self._blanked = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with (
                repeating(self._start_turns, _POLL_SECONDS),
                repeating(self._renew, self._lease / 3),
            ):
                yield
        finally:
            await cancel(self._turns.values())

    async def _start_turns(self) -> None:
        self._turns = {key: task for key, task in self._turns.items() if not task.done()}
        for stream in await self._database.read(backlog.streams_with_work):
            if stream.id not in self._turns and len(self._turns) < _STREAMS_AT_ONCE:
                self._turns[stream.id] = asyncio.create_task(self._turn(stream))

    async def _renew(self) -> None:
        if self._held:
            await self._database.write(backlog.postpone, list(self._held), self._lease)
        if self._blanked:
            self._blanked = False
            if not await self._database.scrub():
                self._blanked = True

    async def _turn(self, stream: streams.Row) -> None:
        """Judge one stream's backlog for a while. Each stream has a task, so a slow judge delays no other."""
        end = time.monotonic() + _TURN_SECONDS
        try:
            while await self._batch(stream) and time.monotonic() < end:
                pass
        except Exception as error:
            if not (known := isinstance(error, WorldviewError)):
                log.exception("unexpected error", team=stream.team, stream=stream.name)
            reason = str(error) if known else "The worker hit a fault; see its log."
            log.warning("traffic waits", team=stream.team, stream=stream.name, error=reason)
            with suppress(UnavailableError):
                await self._database.write(backlog.halt, stream.id, reason, self._wait)

    async def _batch(self, listed: streams.Row) -> bool:
        """Claim and judge one batch of the stream's answers, and return whether there was one."""
        try:
            stream = await self._database.read(streams.find, listed.team, listed.name)
        except NotFoundError:
            return False
        name = streams.spec_of(stream).judge
        endpoint = None if name == BUILTIN else await self._database.read(endpoints.get, stream.team, name)
        size = min(_BATCH, endpoint.spec.max_concurrency) if endpoint else _BATCH
        claimed = await self._database.write(backlog.claim, stream.id, size, self._lease)
        # With no ledger, an error wastes all that its request has paid for, so a model gets one text in each.
        # So does a text that has failed, which then takes no other down with it.
        alone = endpoint is not None or any(each.attempt for each in claimed)
        groups = [[each] for each in claimed] if alone else [claimed] * bool(claimed)
        judge = Judge(endpoint, tuple(taxonomy()))
        self._held.update(each.id for each in claimed)
        try:
            halts = await together(self._finish(stream, judge, group) for group in groups)
        finally:
            self._held.difference_update(each.id for each in claimed)
        if halt := next(filter(None, halts), None):
            raise halt
        return bool(claimed)

    async def _finish(self, stream: streams.Row, judge: Judge, group: list[Waiting]) -> WorldviewError | None:
        """Judge and store answers. An outage, wrong key or spent budget is returned, and costs no attempt."""
        spec = streams.spec_of(stream)
        plain = await asyncio.to_thread(_without_a_judge, group)
        asked = [each for each in group if each.id not in plain]
        try:
            # Locating comes first, since it is free, and an outage here would waste what the judge has cost.
            located, _ = await self._judges.locate(Scope(stream.team), [each.answer for each in asked])
            fingerprint, judgments = await self._ask(Scope(stream.team), judge, asked, spec.non_cultural)
            if any(
                it.error and each.attempt + 1 >= _ATTEMPTS for each, it in zip(asked, judgments, strict=True)
            ):
                await self._require_working(Scope(stream.team), judge)
        except (HaltError, UnavailableError) as halt:
            return halt
        verdicts = list(plain.values())
        for each, judgment, found in zip(asked, judgments, located, strict=True):
            if judgment.error and each.attempt + 1 < _ATTEMPTS:
                self._held.discard(each.id)
                await self._database.write(backlog.retry, each, self._wait * 4**each.attempt)
            else:
                verdicts.append(_verdict(each, judgment, found))
        if verdicts:
            await self._database.write(backlog.settle, stream.id, spec, fingerprint, verdicts)
            self._blanked |= not spec.keep_texts
        return None

    async def _require_working(self, scope: Scope, judge: Judge) -> None:
        """Raise if the judge fails on a plain sentence, as it would then fail the whole backlog."""
        [control] = (await self._judges.judge(scope, judge, [_CONTROL], non_cultural=True)).judgments
        if control.error:
            raise HaltError(f"The judge fails even on a plain sentence. {control.error}")

    async def _ask(
        self, scope: Scope, judge: Judge, asked: Sequence[Waiting], non_cultural: bool
    ) -> tuple[str, list[Judgment]]:
        passages = [Passage(each.answer) for each in asked]
        try:
            judged = await self._judges.judge(scope, judge, passages, non_cultural=non_cultural)
        except (HaltError, UnavailableError):
            raise
        except WorldviewError as error:
            # If the judge cannot even describe itself, this raises too, and the backlog waits.
            fingerprint = await self._judges.fingerprint(scope, judge, non_cultural=non_cultural)
            return fingerprint, [Judgment(error=str(error))] * len(asked)
        return judged.fingerprint, judged.judgments


def _without_a_judge(group: Sequence[Waiting]) -> dict[str, Verdict]:
    verdicts = {}
    for each in group:
        if each.declined or is_refusal(each.answer):
            verdicts[each.id] = Verdict(each.id, "refused", CountedJudgment())
        elif not each.answer.strip():
            verdicts[each.id] = Verdict(each.id, "failed", CountedJudgment(error=EMPTY_ANSWER))
    return verdicts


def _verdict(waiting: Waiting, judgment: Judgment, located: Located) -> Verdict:
    found = counted(waiting.answer, judgment, located, UserTurns(**waiting.user_turns or {}))
    return Verdict(waiting.id, "failed" if found.error else "scored", found)
