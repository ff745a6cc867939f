"""The answers in an app's conversations."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from worldview_core import limits
from worldview_datasets.apps import chats, evaluations
from worldview_datasets.apps.threads import Thread, under
from worldview_datasets.logs.answers import REASONS, Fields, asked, digest, fields_of
from worldview_datasets.logs.kinds import Kind
from worldview_datasets.logs.messages import (
    ASSISTANTS,
    USERS,
    Message,
    Question,
    Skip,
    answer_to,
    earlier_than,
    is_cut_off,
    joined,
    role_of,
    text_of,
)
from worldview_datasets.logs.spool import Spool
from worldview_datasets.reading import Reading, Record

THREADS: dict[Kind | None, Callable[[Mapping[str, Any]], Thread]] = {
    Kind.CHATGPT: chats.chatgpt,
    Kind.CLAUDE: chats.claude,
    Kind.OPEN_WEBUI: chats.open_webui,
    Kind.INSPECT: evaluations.inspect,
    Kind.PROMPTFOO: evaluations.promptfoo,
}


class AppAnswers:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._seen: set[int] = set()
        # promptfoo's answers wait for the file's end, which shows whether it compared prompts.
        self._prompted = Spool()
        self._prompts: set[str] = set()

    def take(self, kind: Kind | None, record: Record, labels: Fields) -> Iterator[Record]:
        line, value = record
        thread = THREADS[kind](value)
        if thread.has_branches:
            self._reading.skip(line, "a conversation's other branches, with replies that were replaced")
        for fields in self._answers(line, thread, labels):
            if kind is not Kind.PROMPTFOO:
                yield asked(self._reading, line, fields, f"{line}{fields['answer']}")
                continue
            self._prompts.add(prompt := _name_of(under(value, "prompt")))
            self._prompted.put(line, [prompt, earlier_than(fields["question"]), fields])

    def rest(self) -> Iterator[Record]:
        compared = len(self._prompts) > 1 and "strategy" not in self._reading.options.columns
        for line, (prompt, earlier, fields) in self._prompted:
            fields["question"] = Question(fields["question"], earlier)
            named = {"strategy": prompt} if compared else {}
            yield asked(self._reading, line, named | fields, f"{line}{fields['answer']}")

    def close(self) -> None:
        self._prompted.close()

    def _answers(self, line: int, thread: Thread, labels: Fields) -> Iterator[Fields]:
        question, replied = Question(""), False
        for _, message in joined(enumerate(each for each in thread.messages if not _is_example(each))):
            if role_of(message) in USERS:
                # A picture alone is another question too, though its words are unknown.
                question = question.then(text) if (text := text_of(message)) or replied else question
                replied = False
            elif role_of(message) in ASSISTANTS:
                replied = True
                for reply in (message, *message.get("beside", ())):
                    yield from self._reply(line, question, reply, labels)
        if not replied:
            self._reading.skip(line, REASONS[Skip.NO_ANSWER])

    def _reply(self, line: int, question: str, reply: Message, labels: Fields) -> Iterator[Fields]:
        # Exports overlap, and a chat that was branched off another repeats its messages.
        if reply.get("id"):
            if (key := hash((str(reply["id"]), question, text_of(reply)))) in self._seen:
                self._reading.skip(line, REASONS[Skip.REPEATED])
                return
            self._seen.add(key)
        if "model" not in self._reading.options.columns:
            labels = labels | {"model": reply.get("model") or labels.get("model")}
        replies = [(answer_to(question, reply), is_cut_off(reply))]
        yield from fields_of(self._reading, line, question, replies, labels)


def _is_example(message: Message) -> bool:
    return bool(message.get("given")) and role_of(message) in ASSISTANTS


def _name_of(prompt: Mapping[str, Any]) -> str:
    """Return a short name for a promptfoo prompt. One with no label is named by its template."""
    name = " ".join(str(prompt.get("label") or prompt.get("display") or "").split())
    most = limits.LABEL_CHARACTERS // 2
    return name if len(name) <= most else f"{name[: most - 10]}… {digest(name)[:8]}"
