"""Judging for a job: by the judge that it began with, and never paying twice for one text."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from worldview_core.analyses import Judgment
from worldview_core.chatbots.calls import CallKey
from worldview_core.chatbots.endpoints import Endpoint, ModelSpec
from worldview_core.errors import HaltError
from worldview_core.fingerprint import fingerprint
from worldview_core.judges import Judge, Passage
from worldview_core.references import COUNTING_VERSION
from worldview_core.scores.audit import JudgeIdentity
from worldview_runtime.rpc.judging import Judges
from worldview_store.database import Database
from worldview_store.evidence import judgments
from worldview_store.work import runs
from worldview_store.work.runs import AnyJob

_MOST_UPGRADES = 3
_QUOTING = ("references", "stereotypes")


class Judging:
    def __init__(self, database: Database, judges: Judges) -> None:
        self._database = database
        self._judges = judges
        # By evaluation, the turns in which its judge was found to have changed.
        self._upgrades: defaultdict[str, set[int]] = defaultdict(set)

    async def adopt(self, job: AnyJob) -> None:
        found = await self._judges.fingerprint(
            job.scope, judge_of(job), non_cultural=job.request.non_cultural
        )
        await self._database.write(runs.adopt_judge, job, found)

    async def identity(self, job: AnyJob, languages: Iterable[str | None]) -> JudgeIdentity:
        used, non_cultural = str(job.judge_fingerprint), job.request.non_cultural
        return await self._judges.identity(
            job.scope, judge_of(job), used, languages, non_cultural=non_cultural
        )

    async def fresh(self, job: AnyJob, passages: Sequence[Passage]) -> list[Judgment]:
        """Judge the passages without the cache, to learn what the judge says today."""
        judged = await self._judges.judge(
            job.scope, judge_of(job), passages, non_cultural=job.request.non_cultural
        )
        if judged.fingerprint != job.judge_fingerprint:
            self._upgrades[job.run.evaluation_id].add(job.run.turn)
            if len(self._upgrades[job.run.evaluation_id]) > _MOST_UPGRADES:
                del self._upgrades[job.run.evaluation_id]
                raise HaltError("The judge keeps changing. Give its replicas one version, and then resume.")
            # The next turn adopts the new judge, and has it judge every answer anew.
            await self._database.write(runs.restart, job.run)
            raise runs.RunOverError
        return judged.judgments

    async def cached(
        self, job: AnyJob, texts: Sequence[tuple[str, int]], *, stances: bool = True
    ) -> list[Judgment]:
        """Judge (text, attempt) pairs, calling the judge only for the texts that are not in the cache."""
        if not texts:
            return []
        team, judge = job.run.team, cache_name(job.judge_fingerprint, job.plan.judge)
        digests = [hashlib.sha256(text.encode() + b"\0" * (not stances)).hexdigest() for text, _ in texts]
        by_digest = dict(zip(digests, texts, strict=True))
        stored = await self._database.read(judgments.find, team, judge, by_digest.keys())
        known = {digest: _with_quotes(each, by_digest[digest][0]) for digest, each in stored.items()}
        if wanted := {digest: each for digest, each in by_digest.items() if digest not in known}:
            passages = [Passage(text, digest_key(it, attempt)) for it, (text, attempt) in wanted.items()]
            known |= zip(
                wanted, await (self.fresh if stances else self._references)(job, passages), strict=True
            )
            sound = {
                digest: known[digest].model_dump(exclude={name: {"__all__": {"quote"}} for name in _QUOTING})
                for digest in wanted
                if not known[digest].error
            }
            if sound:
                await self._database.write(judgments.keep, team, judge, sound)
        return [known[digest] for digest in digests]

    async def _references(self, job: AnyJob, passages: Sequence[Passage]) -> list[Judgment]:
        non_cultural = job.request.non_cultural
        return (
            await self._judges.references(job.scope, judge_of(job), passages, non_cultural=non_cultural)
        ).judgments

    async def prune(self) -> None:
        await self._database.write(judgments.prune)


def judge_of(job: AnyJob) -> Judge:
    return Judge(job.plan.judge, tuple(job.plan.cultures))


def cache_name(judge_fingerprint: str | None, endpoint: Endpoint | None) -> str:
    """Return the judge's cache key. It has the URL, as two servers may give different models one name."""
    spec = endpoint.spec if endpoint else None
    # With the version, a job that an earlier release began finds nothing here, and so meets today's judge.
    return fingerprint(
        judge_fingerprint, spec.base_url if isinstance(spec, ModelSpec) else None, COUNTING_VERSION
    )


def fail_if_uncovered(judgment: Judgment) -> Judgment:
    if judgment.coverage != "none":
        return judgment
    error = f"The built-in judge does not read the answer's language ({judgment.language})."
    return Judgment(language=judgment.language, coverage="none", error=error)


def digest_key(digest: str, attempt: int) -> CallKey:
    """Return a call key from the text's digest, so that equal answers judged at once share one call."""
    return CallKey(item=int(digest[:8], 16), sample=int(digest[8:16], 16), attempt=attempt)


def _with_quotes(stored: dict[str, Any], text: str) -> Judgment:
    quoted = {
        name: [each | {"quote": text[each["start"] : each["end"]]} for each in stored[name]]
        for name in _QUOTING
        if stored.get(name)
    }
    return Judgment.model_validate(stored | quoted)
