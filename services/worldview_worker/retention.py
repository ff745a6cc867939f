"""The chore that removes what has outlived its retention period."""

from contextlib import suppress

from worldview_core.errors import NotFoundError
from worldview_runtime.logs import logger
from worldview_runtime.settings import Settings
from worldview_store import datasets
from worldview_store.database import Database
from worldview_store.monitoring import monitor_runs
from worldview_store.tables import ITEMS, dataset_pieces, dataset_rows
from worldview_store.traffic import history, streams, texts
from worldview_store.work import erasures, expiry

log = logger("retention")


class Retention:
    """Removes expired data, on every worker. Each step is safe to repeat, or to cut short and resume."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._scores_days = settings.scores_days
        # A period of 0 has no end, and answers never outlast scores.
        self._answers_days = min(filter(None, (settings.answers_days, settings.scores_days)), default=0)

    async def expire(self) -> None:
        for team, job_id in await self._database.read(erasures.under_way):
            await erasures.finish(self._database, team, job_id)
        if self._scores_days:
            await self._scores(self._scores_days)
            await self._database.write(monitor_runs.prune, self._scores_days)
            await self._database.write(history.expire, self._scores_days)
        if self._answers_days:
            await self._answers(self._answers_days)
            await self._files(self._answers_days)
        for team, stream in await self._database.read(streams.of_every_team):
            with suppress(NotFoundError):
                await texts.expire(self._database, team, stream.name, self._answers_days)

    async def _scores(self, days: float) -> None:
        database = self._database
        for team, job_id, kind in await database.read(expiry.with_old_scores, days):
            if await database.write(expiry.expire_scores, team, job_id, days):
                await erasures.empty(database, ITEMS[kind], team=team, evaluation_id=job_id)
                await erasures.finish(database, team, job_id)
                await database.write(expiry.discard, team, job_id)
                log.info("evaluation expired", team=team, evaluation=job_id)

    async def _answers(self, days: float) -> None:
        database = self._database
        for team, job_id, _ in await database.read(expiry.with_old_answers, days):
            if await database.write(expiry.expire_answers, team, job_id, days):
                await erasures.finish(database, team, job_id)
                log.info("answers expired", team=team, evaluation=job_id)

    async def _files(self, days: float) -> None:
        database = self._database
        for team, dataset_id in await database.read(expiry.old_files_of_answers, days):
            if await database.write(expiry.expire_file, team, dataset_id):
                for table in (dataset_rows, dataset_pieces):
                    await erasures.empty(database, table, team=team, dataset_id=dataset_id)
                await database.write(datasets.discard, team, dataset_id)
                log.info("dataset expired", team=team, dataset=dataset_id)
