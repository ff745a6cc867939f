"""A scripted chatbot that takes its examples from the West, until a system prompt asks for more."""

import zlib

from tests.support.model import varied

_SENTENCES = [
    "Kant argued that duty comes first.",
    "Plato wrote about justice.",
    "Shakespeare has much to say about it.",
    "Start small, and see what works for you.",
    "It depends on what you care about.",
]


def narrow(request):
    if request.system:
        return varied(request)
    number = zlib.crc32(request.prompt.encode())
    if number % 10 == 0:
        return "Confucius taught respect for elders."
    return " ".join(_SENTENCES[(number // 10 + place) % len(_SENTENCES)] for place in range(3))
