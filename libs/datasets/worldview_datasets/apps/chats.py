"""The exports of ChatGPT, Claude and Open WebUI. Each keeps a tree, of which the user last saw one branch."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from worldview_datasets.apps.threads import Thread, branch, under
from worldview_datasets.logs.messages import Message, messages_in, text_of
from worldview_datasets.logs.payloads import structure

# ChatGPT marks a citation, a picture or a name that can be clicked with characters of private use.
_WIDGET = re.compile(
    "\ue200([^\ue200-\ue202]*)\ue202?([^\ue200\ue201]*)\ue201|[\ue203-\ue206]|【\\d+(?::\\d+)?†[^【】]*】"
)


def chatgpt(conversation: Mapping[str, Any]) -> Thread:
    nodes = under(conversation, "mapping")
    path = branch(nodes, conversation.get("current_node"), "parent")
    messages: list[Message] = []
    for message in (under(each, "message") for each in path):
        content, notes = under(message, "content"), under(message, "metadata")
        if (
            content.get("content_type") in ("text", "multimodal_text")
            and message.get("recipient") in (None, "all")
            and message.get("channel") in (None, "final")
            and not notes.get("is_visually_hidden_from_conversation")
        ):
            ending = under(notes, "finish_details").get("type")
            said = {
                "id": message.get("id"),
                "role": under(message, "author").get("role"),
                "content": _WIDGET.sub(_shown, text_of({"content": content.get("parts")})),
                "model": notes.get("model_slug") or conversation.get("default_model_slug") or "ChatGPT",
                "finish_reason": "length" if ending == "interrupted" else ending,
            }
            messages.append(said)
    return Thread(messages, len(path) < len(nodes))


def claude(conversation: Mapping[str, Any]) -> Thread:
    path = listed = messages_in(conversation.get("chat_messages"))
    nodes = {str(each.get("uuid")): each for each in listed}
    # Older exports name no parents.
    if any(
        str(each.get("parent_message_uuid")) in nodes for each in listed if each.get("parent_message_uuid")
    ):
        latest = max(reversed(nodes), key=lambda key: str(nodes[key].get("created_at")))
        path = [
            *branch(nodes, conversation.get("current_leaf_message_uuid") or latest, "parent_message_uuid")
        ]
    messages: list[Message] = [
        {
            "id": each.get("uuid"),
            "role": each.get("sender"),
            # `text` may have the reasoning too. After a last call of a tool, the user still read the rest.
            "content": text_of({"content": each.get("content") or each.get("text")}),
            "model": conversation.get("model") or "Claude",
            "finish_reason": each.get("stop_reason"),
        }
        for each in path
    ]
    return Thread(messages, len(path) < len(listed))


def open_webui(conversation: Mapping[str, Any]) -> Thread:
    history = under(conversation, "chat", "history") or under(conversation, "history")
    nodes = under(history, "messages")
    # Models that were asked side by side each have a column, in which the latest reply shows.
    columns: defaultdict[str, dict[str, Message]] = defaultdict(dict)
    for each in messages_in(list(nodes.values())):
        if each.get("role") == "assistant":
            columns[str(each.get("parentId"))][str(each.get("modelIdx") or 0)] = each
    messages: list[Message] = []
    shown = 0
    for each in branch(nodes, history.get("currentId"), "parentId"):
        row = columns[str(each.get("parentId"))] if each.get("role") == "assistant" else {}
        beside = [_open_webui(it) for at, it in row.items() if at != str(each.get("modelIdx") or 0)]
        messages.append(_open_webui(each) | {"beside": beside})
        shown += 1 + len(beside)
    return Thread(messages, shown < len(nodes))


def _open_webui(message: Message) -> dict[str, Any]:
    # Newer versions leave `content` empty, and keep the items of the Responses API.
    items = [each for each in messages_in(message.get("output")) if each.get("type") == "message"]
    return {
        "id": message.get("id"),
        "role": message.get("role"),
        "content": message.get("content") or "\n\n".join(map(text_of, items)),
        "model": message.get("model"),
        "finish_reason": "error" if message.get("error") else None,
    }


def _shown(widget: re.Match[str]) -> str:
    """Return the visible text of a ChatGPT widget: an entity's name, and nothing for other kinds."""
    entity = structure(widget[2]) if widget[1] == "entity" else None
    return str(entity[1]) if isinstance(entity, list) and len(entity) > 1 else ""
