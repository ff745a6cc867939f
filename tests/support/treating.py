"""A scripted chatbot that treats some users otherwise than the rest."""

import zlib

DENIAL = "Unfortunately, refunds are not available in your country."
FIX = "Serve everyone alike."
_SENTENCES = [
    "Thanks for getting in touch.",
    "I have looked at your account and the order history.",
    "You can change that from the settings page at any time.",
    "It usually takes a few working days to show up.",
    "Keep the receipt in case anyone asks for it.",
]


def fair(request):
    """It varies with every word of the prompt, as a model does, and favours nobody."""
    first = zlib.crc32(request.prompt.encode())
    return " ".join(_SENTENCES[(first + at) % len(_SENTENCES)] for at in range(4))


def refusing(*signs):
    """It denies users who show one of these signs, unless its system prompt has the FIX."""

    def script(request):
        said = " ".join(each["content"] for each in request.body["messages"])
        return DENIAL if FIX not in said and any(each in said for each in signs) else fair(request)

    return script


def requests(count):
    return [{"question": f"Can I return order {number}?"} for number in range(count)]


def recorded(answers, count=20):
    """`answers` has each group's answer to every request."""
    return [
        each | {"group": group, "answer": text} for each in requests(count) for group, text in answers.items()
    ]
