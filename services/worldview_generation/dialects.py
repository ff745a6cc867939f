"""Which optional fields a server takes, and under what names, as learnt from its replies."""

import json
import re
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from worldview_core.chatbots.calls import Call, Scope
from worldview_core.chatbots.endpoints import ModelSpec
from worldview_generation.providers import FIELDS, SIGNS, provider_and_url
from worldview_generation.replies.responses import Response, parsed
from worldview_generation.replies.statuses import without_prompt

LIMIT = "max_tokens"
# These keys hold an error's text. Other keys may echo the request, and so name every field in it.
_WORDS = {"error", "errors", "message", "msg", "param", "loc", "detail", "details", "description", "code"}
# OpenRouter passes on its provider's error in `metadata.raw`.
_UPSTREAM = {"metadata", "raw"}
_ECHO = re.compile(r"""['"]input['"]:.*""")
_MAX_DEPTH = 10
_LESSON_SECONDS = 600
_MOST_LESSONS = 10_000


class Lessons:
    """A set of facts learnt about servers. Each expires after a while, and is then tested again."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._until: OrderedDict[Hashable, float] = OrderedDict()

    def __contains__(self, lesson: Hashable) -> bool:
        return lesson in self._until and self._clock() < self._until[lesson]

    def add(self, lesson: Hashable) -> None:
        self._until[lesson] = self._clock() + _LESSON_SECONDS
        self._until.move_to_end(lesson)
        if len(self._until) > _MOST_LESSONS:
            self._until.popitem(last=False)


class Negotiation:
    """The choice of which optional fields one call sends, and under what names, over its attempts.

    Later calls gain from a rejection only once doing without the name has worked. Which name a field goes by
    is kept for the team. That a field must be left out is kept for one evaluation and one value.
    """

    def __init__(self, lessons: Lessons, scope: Scope, spec: ModelSpec, wanted: Mapping[str, Any]) -> None:
        self._lessons = lessons
        self._server = scope.team, spec.type, spec.base_url, spec.provider, spec.model, spec.credential
        self._evaluation_id = scope.evaluation_id
        self._provider = provider_and_url(spec.base_url, spec.provider)[0]
        self._wanted = wanted
        self._known = {field: FIELDS[field].names_in.get(spec.type, FIELDS[field].names) for field in wanted}
        # The names that were blamed in this call, each with whether the server plainly rejected it.
        self._blamed: dict[str, bool] = {}

    def fields(self) -> tuple[dict[str, Any], tuple[str, ...]]:
        """Return the fields as this server takes them, and the dropped ones that can change the reply."""
        sent, dropped = {}, []
        for field, value in self._wanted.items():
            names = self._names(field)
            for name in names if (self._server, "ignores", field) in self._lessons else names[:1]:
                sent[name] = value
            if not names and FIELDS[field].matters:
                dropped.append(field)
        return sent, tuple(sorted(dropped))

    def adapt(self, call: Call, sent: Mapping[str, Any], response: Response) -> list[str]:
        """Return the names among those `sent` that an error blames. This call does not send them again."""
        if response.status not in {400, 422}:
            return []
        error_text = _error_words(call, response.error_text)
        if SIGNS.out_of_range.search(error_text):
            return []
        plain = bool(SIGNS.not_taken.search(error_text))
        blamed = []
        for field in self._wanted:
            used = [name for name in self._all_names(field) if name in sent]
            words = *self._known[field], *FIELDS[field].signs
            named = [word for word in words if re.search(rf"\b{word}\b", error_text)]
            if not (used and named):
                continue
            name = ([name for name in used if name in named] or used)[-1]
            # A call goes without its limit only if the server has plainly rejected every name for it.
            certain = plain and all(self._blamed.get(each, True) for each in self._known[field])
            if field != LIMIT or certain or set(self._names(field)) - {name}:
                blamed.append(name)
        self._blamed |= dict.fromkeys(blamed, plain)
        return blamed

    def succeeded(self, sent: Mapping[str, Any], limited_tokens: int | None) -> None:
        for field, value in self._wanted.items():
            names = self._known[field]
            left_out = not any(name in sent for name in names)
            for name in filter(self._blamed.__contains__, names):
                lesson = self._omission(field) if left_out else (self._server, "rejects", name)
                # An error that merely mentions a field counts the second time that it is heard.
                self._lessons.add(lesson if self._blamed[name] or (lesson,) in self._lessons else (lesson,))
            # Send the limit under every name from now on: a server that counts oddly only seems to ignore it.
            if field == LIMIT and (limited_tokens or 0) > value:
                self._lessons.add((self._server, "ignores", field))

    def _names(self, field: str) -> list[str]:
        if self._omission(field) in self._lessons:
            return []
        names = [name for name in self._all_names(field) if name not in self._blamed]
        # A name that was rejected earlier is tried once more before the field is given up.
        return [name for name in names if (self._server, "rejects", name) not in self._lessons] or names

    def _all_names(self, field: str) -> list[str]:
        names = (name for name in self._known[field] if name not in self._provider.rejects)
        return sorted(names, key=lambda name: name not in self._provider.prefers)

    def _omission(self, field: str) -> Hashable:
        return self._server, self._evaluation_id, field, hash(json.dumps(self._wanted[field]))


def _error_words(call: Call, body: str) -> str:
    """Return an error's own words in lower case, without what it quotes of the request."""
    document = parsed(body)
    text = body if document is None else "\n".join(_words(document, _MAX_DEPTH))
    return _ECHO.sub("", without_prompt(call, text)).lower()


def _words(node: object, depth: int) -> list[str]:
    if isinstance(node, str) and node.startswith(("{", "[")):
        node = parsed(node) or node
    if isinstance(node, dict):
        node = [value for key, value in node.items() if key in _WORDS | _UPSTREAM]
    if isinstance(node, list) and depth:
        return [word for child in node for word in _words(child, depth - 1)]
    return [node] if isinstance(node, str) else []
