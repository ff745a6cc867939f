"""Each endpoint's protocol, by its `type`."""

from typing import Any

from worldview_core.chatbots.endpoints import EndpointSpec
from worldview_generation.protocols.anthropic_messages import AnthropicMessages
from worldview_generation.protocols.chat_completions import ChatCompletions
from worldview_generation.protocols.openai_responses import OpenAiResponses
from worldview_generation.protocols.protocol import ChatProtocol
from worldview_generation.protocols.sessions import Session
from worldview_generation.protocols.template import Template

_PROTOCOLS: dict[str, type[ChatProtocol[Any]]] = {
    "openai": ChatCompletions,
    "anthropic": AnthropicMessages,
    "responses": OpenAiResponses,
    "http": Template,
}


def protocol_of(spec: EndpointSpec, session: Session | None) -> ChatProtocol[Any]:
    return _PROTOCOLS[spec.type](spec, session)
