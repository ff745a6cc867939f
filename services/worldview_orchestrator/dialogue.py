"""The calls of one exchange: how they are keyed, and the record of them."""

from collections import defaultdict
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from worldview_core.chatbots.calls import Call, Message, Reply, Scope, total_tokens
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.chatbots.exchanges import Turn
from worldview_runtime.rpc.generation import Models


class Dialogue:
    """The calls of one exchange. Each has a key of its own, and every decision follows from the replies.

    So after a crash the exchange takes the same course, and the ledger answers the calls already made.
    """

    def __init__(self, models: Models, scope: Scope, endpoint: Endpoint, request: Call) -> None:
        self._models = models
        self._scope = scope
        self._endpoint = endpoint
        self.request = _in_one_turn(request)
        self._turns: dict[str, Turn] = {}

    @property
    def conversation(self) -> list[Message]:
        """The messages without the system prompt and the user's profile, which are for the final answer."""
        return [message for message in self.request.messages if message.role != "system"]

    @property
    def turns(self) -> list[Turn]:
        """The turns by stage and then by name, whatever the order in which the replies arrived."""
        return [turn for stage in self._stages() for turn in sorted(stage, key=lambda each: each.step)]

    async def ask(
        self, step: str, messages: Sequence[Message], schema: dict[str, Any] | None = None
    ) -> Reply:
        call = self._keyed(Call(tuple(messages), response_schema=schema), step)
        return self._record_turn(step, call, await self._models.complete(self._scope, self._endpoint, call))

    async def conclude(
        self, messages: Sequence[Message], *, stream: bool
    ) -> AsyncGenerator[str | Reply, None]:
        """Make the last call, with the caller's own sampling. Yield any pieces and then the reply."""
        call = self._keyed(replace(self.request, messages=tuple(messages)), "synthesis")
        async with aclosing(
            self._models.converse(self._scope, self._endpoint, call, stream=stream)
        ) as events:
            async for event in events:
                yield self._record_turn("synthesis", call, event) if isinstance(event, Reply) else event

    def with_total_usage(self, reply: Reply) -> Reply:
        """Return the reply with the whole exchange's calls, tokens and time. A stage's calls run at once."""
        replies = [turn.reply for turn in self._turns.values()]
        return reply.model_copy(
            update={
                "calls": sum(each.calls for each in replies),
                "input_tokens": total_tokens(each.input_tokens for each in replies),
                "output_tokens": total_tokens(each.output_tokens for each in replies),
                "seconds": sum(max(turn.reply.seconds for turn in stage) for stage in self._stages()),
            }
        )

    def _stages(self) -> list[list[Turn]]:
        stages: defaultdict[str, list[Turn]] = defaultdict(list)
        for step, turn in self._turns.items():
            stages[step.partition(":")[0]].append(turn)
        return list(stages.values())

    def _keyed(self, call: Call, step: str) -> Call:
        key = self.request.key
        return replace(call, key=replace(key, step=f"{key.step}/{step}") if key else None)

    def _record_turn(self, step: str, call: Call, reply: Reply) -> Reply:
        self._turns[step] = Turn(step=step, messages=list(call.messages), reply=reply)
        return reply


def _in_one_turn(call: Call) -> Call:
    """Merge the turns into the last message: the team answers once, and some servers reject two in a row."""
    *context, last = call.messages
    whole = Message(last.role, "\n\n".join([*call.turns, last.content]))
    return replace(call, messages=(*context, whole), turns=())
