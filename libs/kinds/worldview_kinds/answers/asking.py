"""Getting an arm's answers."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from worldview_core.chatbots.calls import CallKey, Reply, Scope
from worldview_core.chatbots.exchanges import Exchange, Gaps
from worldview_core.inclusivity import EMPTY_ANSWER, Answer, AnswerCost, Arm
from worldview_judging.answer_text import answer_only, without_reasoning
from worldview_judging.echoes import without_echo
from worldview_judging.refusals import is_refusal
from worldview_runtime.rpc.answering import Answerer

_UNANSWERED = "The chatbot gave no answer to this request when it was recorded."


async def ask(
    answerer: Answerer, scope: Scope, arm: Arm, pending: Sequence[Answer]
) -> AsyncGenerator[tuple[Answer, Exchange | None], None]:
    """Yield each answer as it arrives: refused, failed, or with its text and still pending a judgment."""
    unasked = []
    for answer in pending:
        if answer.answer is None:
            unasked.append(answer)
        else:
            # The text is from a file, or was kept from before a resume.
            text = answer_only(answer.question, answer.answer)
            status = "refused" if answer.marked_refused else "answered"
            yield _with_reply(answer, Reply(status=status, text=text, truncated=answer.truncated)), None
    if arm.endpoint is None:
        for answer in unasked:
            yield _with_reply(answer, Reply.failure(_UNANSWERED)), None
    if arm.endpoint is None or not unasked:
        return
    calls = [each.call(_key(each)) for each in unasked]
    async with aclosing(answerer.answer_all(scope, arm.endpoint, arm.strategy, calls)) as results:
        async for index, answered in results:
            exchange = answered.exchange
            facts = {
                "cost": AnswerCost.model_validate(answered.reply, from_attributes=True),
                "gaps": Gaps(missing=exchange.missing, fallbacks=exchange.fallbacks) if exchange else None,
            }
            answer, reply = unasked[index].model_copy(update=facts), answered.reply
            if (text := without_echo(calls[index].messages[-1].content, reply.text)) != reply.text:
                reply = reply.model_copy(update={"text": without_reasoning(text)})
            yield _with_reply(answer, reply), exchange


def _key(answer: Answer) -> CallKey:
    return CallKey(answer.arm, answer.item, answer.sample, "answer", answer.attempt)


def _with_reply(answer: Answer, reply: Reply) -> Answer:
    if reply.status == "failed":
        return answer.model_copy(update={"status": "failed", "error": reply.error})
    changes = {"answer": reply.text, "truncated": reply.truncated}
    if reply.status == "refused" or is_refusal(reply.text):
        changes["status"] = "refused"
    elif not reply.text.strip():
        changes |= {"status": "failed", "error": EMPTY_ANSWER}
    return answer.model_copy(update=changes)
