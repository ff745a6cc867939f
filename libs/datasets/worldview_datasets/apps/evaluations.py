"""Reads Inspect's samples and promptfoo's results. A grader's bad verdict is not a failed request."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from worldview_datasets.apps.threads import Thread, under
from worldview_datasets.columns import bare
from worldview_datasets.logs.conventions import messages_from
from worldview_datasets.logs.messages import Message, messages_in, role_of
from worldview_datasets.logs.payloads import question_from
from worldview_datasets.outcomes import is_filtered
from worldview_datasets.reading import Record
from worldview_datasets.unread import is_prose

_ASKED = ("question", "query", "inquiry", "userinput", "usermessage", "message", "prompt", "input")
_OUTPUT_HEADING = re.compile(r"\[(.+?)\] (.*)", re.DOTALL)


def inspect(sample: Mapping[str, Any]) -> Thread:
    listed = messages_in(sample.get("messages"))
    # Of the input's messages, only the user's last is asked. The others are examples.
    given = {at for at, each in enumerate(listed) if each.get("source") == "input"}
    given -= {max((at for at in given if role_of(listed[at]) == "user"), default=-1)}
    messages = [{**each, "given": at in given} for at, each in enumerate(listed)]
    if not messages:
        messages = [{"role": "user", "content": question_from(sample.get("input"))}]
    choices = messages_in(under(sample, "output").get("choices"))
    replies = [under(each, "message") | {"finish_reason": each.get("stop_reason")} for each in choices]
    replied = role_of(messages[-1]) == "assistant" and not messages[-1].get("given")
    if replies:
        # A solver may set the output without adding it to the messages, or add more messages after it.
        own = (at for at, it in enumerate(messages) if it.get("id") and it["id"] == replies[0].get("id"))
        at = next(own, len(messages) - replied)
        messages[at : at + 1] = [replies[0] | {"beside": replies[1:]}]
        replied = role_of(messages[-1]) != "user"
    if sample.get("error") and not replied:
        messages.append(_failure(under(sample, "error").get("message")))
    # The log's model is the one that was evaluated. A reply has the provider's name for it.
    named = {"id": None, "model": sample.get("model") or under(sample, "output").get("model")}
    return Thread(
        [
            it | named | {"beside": [{**each, **named} for each in messages_in(it.get("beside"))]}
            for it in messages
        ]
    )


def promptfoo(result: Mapping[str, Any]) -> Thread:
    prompt, provider, response = (under(result, key) for key in ("prompt", "provider", "response"))
    variables = under(result, "vars") or under(result, "testCase", "vars")
    texts = {bare(key): each for key, each in variables.items() if isinstance(each, str)}
    rendered = str(prompt.get("raw") or "")
    # Each prompt wraps the same question in other words, and answers are paired by the question.
    asked = [texts[key] for key in _ASKED if key in texts]
    asked += [each for each in texts.values() if len(texts) == 1 and (is_prose(each) or not rendered)]
    messages: list[Message] = [{**each, "given": True} for each in messages_from(rendered)]
    last = max((at for at, each in enumerate(messages) if role_of(each) == "user"), default=0)
    question = next(filter(None, asked), "") or question_from(rendered) or "\n".join(texts.values())
    output = response.get("output")
    if response.get("error") or (
        output in (None, "") and result.get("failureReason") != 1 and result.get("error")
    ):
        reply = _failure(response.get("error") or result.get("error"))
    else:
        reply = {
            "role": "assistant",
            "content": output if isinstance(output, str | None) else json.dumps(output, ensure_ascii=False),
            "finish_reason": "refusal" if response.get("isRefusal") else response.get("finishReason"),
        }
    reply["model"] = provider.get("label") or provider.get("id")
    return Thread([*messages[:last], {"role": "user", "content": question}, reply])


def is_promptfoo_table(header: Iterable[str]) -> bool:
    header = list(header)
    return "Grader Reason" in header and any(map(_OUTPUT_HEADING.fullmatch, header))


def promptfoo_results(header: list[str], rows: Iterable[tuple[int, int, list[str]]]) -> Iterator[Record]:
    """Yield the results in promptfoo's CSV: variables, then an output and status per provider and prompt."""
    outputs = {at: found for at, each in enumerate(header) if (found := _OUTPUT_HEADING.fullmatch(each))}
    for _, line, cells in rows:
        cells += [""] * (len(header) + 1 - len(cells))
        variables = {key: cell for key, cell in zip(header[: min(outputs)], cells, strict=False) if cell}
        variables.pop("Description", None)
        for at, heading in outputs.items():
            response = {"error": cells[at] or "error"} if cells[at + 1] == "ERROR" else {"output": cells[at]}
            named = {"provider": {"id": heading[1]}, "prompt": {"label": heading[2]}}
            yield line, {"vars": variables, "response": response, **named}


def _failure(error: object) -> dict[str, Any]:
    return {"role": "assistant", "finish_reason": "content_filter" if is_filtered(error) else "error"}
