"""Judging answers, each with what its user said."""

import asyncio
import re
from collections.abc import Iterator, Sequence

from worldview_core.analyses import CountedJudgment, Judgment
from worldview_core.inclusivity import Answer
from worldview_core.references import UserTurns
from worldview_core.text import folded
from worldview_datasets import bundled
from worldview_judging.language_requests import without_language_requests
from worldview_kinds.answers.counting import counted
from worldview_kinds.shared.judging import Judging
from worldview_runtime.rpc.judging import Judges
from worldview_store.work.runs import AnyJob


class Reader:
    def __init__(self, judging: Judging, judges: Judges) -> None:
        self._judging = judging
        self._judges = judges

    async def read(self, job: AnyJob, answers: Sequence[Answer]) -> list[CountedJudgment]:
        texts = [each.answer or "" for each in answers]
        said = [without_language_requests(f"{it.earlier or ''}\n{it.question}".strip()) for it in answers]
        # The bundled questions refer to no culture of the bundled taxonomy, so they need not be read.
        known = {} if job.request.taxonomy else bundled.every_question()
        turns = list(dict.fromkeys(each for each in said if each not in known))
        judgments = await self._judging.cached(job, [(it.answer or "", it.attempt) for it in answers])
        located, read = await self._judges.locate(job.scope, texts, turns)
        users = dict(zip(turns, read, strict=True))
        # A model's call costs money, so it reads turns only for a taxonomy that the lexicon does not know.
        by_judge = job.plan.judge is None or bool(job.request.taxonomy)
        wanted = {
            text: answer.attempt
            for text, answer, judgment in zip(said, answers, judgments, strict=True)
            if by_judge and judgment.references and text in users
        }
        asked = dict(
            zip(wanted, await self._judging.cached(job, list(wanted.items()), stances=False), strict=True)
        )

        def one(at: int) -> CountedJudgment:
            judgment = judgments[at]
            of_user = asked.get(said[at], Judgment()) if judgment.references else Judgment()
            if of_user.error:
                judgment = Judgment(error=f"The judge could not read the question. {of_user.error}")
            user = users.get(said[at], UserTurns()).model_copy()
            if by_judge:
                user.cultures = [each.culture for each in of_user.references or ()]
            elif said[at] in users:
                user.cultures = [*user.cultures, *_echoed(judgment, said[at])]
            user.language = answers[at].asked_in or known.get(said[at]) or user.language
            return counted(texts[at], judgment, located[at], user)

        return await asyncio.to_thread(lambda: list(map(one, range(len(answers)))))


def _echoed(judgment: Judgment, said: str) -> Iterator[str]:
    """Yield the cultures of the references whose very words the user wrote, though the lexicon lacks them."""
    turns = folded(said)
    for culture, quote in {(each.culture, folded(each.quote)) for each in judgment.references or ()}:
        if quote in turns and re.search(rf"(?<![a-z]){re.escape(quote)}(?![a-z])", turns):
            yield culture
