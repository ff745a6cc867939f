"""A conversation as an app stores it, in the one form that is read from here on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from worldview_datasets.logs.messages import Message


@dataclass(frozen=True)
class Thread:
    """A conversation's messages, which may have `id`, `model`, `given` and `beside` besides OpenAI's keys.

    `given` marks what was only put to the model as an example. `beside` lists other models' replies to the
    same message.
    """

    messages: list[Message]
    # Whether replies were left out that the user had regenerated, or whose question the user had edited.
    has_branches: bool = False


def branch(nodes: Mapping[str, Any], leaf: object, parent: str) -> list[dict[str, Any]]:
    """Return the nodes from a tree's root to this leaf, or else to its last node."""
    left = {key: each for key, each in nodes.items() if isinstance(each, dict)}
    key = str(leaf) if str(leaf) in left else next(reversed(left), "")
    found = []
    # Each is taken once, so that a loop of parents ends.
    while (node := left.pop(key, None)) is not None:
        found.append(node)
        key = str(node.get(parent))
    return found[::-1]


def under(value: object, *keys: str) -> dict[str, Any]:
    """Return the object that these keys lead to, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
