"""The turns of one call, which are sent one by one. Most calls have a single turn."""

from dataclasses import replace

from worldview_core.chatbots.calls import Call, Message, Reply, total_tokens
from worldview_core.chatbots.endpoints import Endpoint, HttpSpec
from worldview_core.errors import HaltError
from worldview_generation.protocols.sessions import new_session


class Conversation:
    def __init__(self, endpoint: Endpoint, call: Call) -> None:
        self._endpoint = endpoint
        self._call = _with_context_as_turns(endpoint, _with_profile(endpoint, call))
        # This includes the replies of abandoned sessions, since they were paid for.
        self._replies: list[Reply] = []
        self.restart()

    def restart(self) -> None:
        """Go back to the first turn, in a new session."""
        self.session = new_session(self._endpoint.spec)
        # The scripted turns that have been sent, and their answers.
        self._said: list[Message] = []
        self._turn = 0

    @property
    def at_last_turn(self) -> bool:
        return self._turn == len(self._call.turns)

    def next_call(self) -> Call:
        """Return the turn that is due, as a call whose messages are the conversation so far."""
        call = self._call
        if not call.turns:
            return call
        *context, last = call.messages
        if self.at_last_turn:
            return replace(call, messages=(*context, *self._said, last), turns=())
        messages = *context, *self._said, Message("user", call.turns[self._turn])
        return replace(call, messages=messages, turns=(), response_schema=None)

    def hear(self, reply: Reply) -> Reply | None:
        """Add the reply to the turn that was due. Return the call's own reply once there is one."""
        self._replies.append(reply)
        if self.at_last_turn or reply.status == "failed":
            return self._summed(reply) if self._call.turns else reply
        if self.session and self.session.problem:
            # The next turn would be answered without its context.
            failure = Reply.failure(f"The endpoint '{self._endpoint.name}' {self.session.problem}.")
            return self._summed(failure)
        self._said.append(Message("user", self._call.turns[self._turn]))
        # A filter's refusal has no words, and servers reject an empty message.
        if reply.text.strip():
            self._said.append(Message("assistant", reply.text))
        self._turn += 1
        return None

    def _summed(self, last: Reply) -> Reply:
        replies = self._replies
        totals = {
            "input_tokens": total_tokens(each.input_tokens for each in replies),
            "output_tokens": total_tokens(each.output_tokens for each in replies),
            "seconds": sum(each.seconds for each in replies),
            "dropped_fields": tuple(sorted({field for each in replies for field in each.dropped_fields})),
        }
        place = f"That was turn {self._turn + 1} of {len(self._call.turns) + 1}."
        return last.model_copy(update=totals | {"error": last.error and f"{last.error} {place}"})


def _with_profile(endpoint: Endpoint, call: Call) -> Call:
    """Return the call with its profile at the end of the system prompt, unless a slot will take it."""
    spec = endpoint.spec
    if not call.profile or (isinstance(spec, HttpSpec) and "profile" in spec.slots):
        return call
    if not spec.takes_profile:
        raise HaltError(
            f"The endpoint '{endpoint.name}' has no place for a user's profile. "
            "Put {{profile}}, {{system}} or {{messages}} in its body."
        )
    first, *rest = call.messages
    if first.role == "system":
        messages = Message("system", f"{first.content}\n\n{call.profile}"), *rest
    else:
        messages = Message("system", call.profile), first, *rest
    return replace(call, messages=messages, profile=None)


def _with_context_as_turns(endpoint: Endpoint, call: Call) -> Call:
    """Return the call with its user's earlier messages as turns, if the endpoint takes one at a time."""
    spec, said = endpoint.spec, [each for each in call.messages if each.role != "system"]
    if not isinstance(spec, HttpSpec) or len(said) < 2 or "messages" in spec.slots:
        return call
    # The chat route's calls have no key. Its reader has seen the earlier answers, which a transcript keeps.
    if not (call.key or spec.stateful):
        return call
    system = (each for each in call.messages if each.role == "system")
    earlier = (each.content for each in said[:-1] if each.role == "user")
    return replace(call, messages=(*system, said[-1]), turns=(*earlier, *call.turns))
