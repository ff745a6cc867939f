"""Text from users and models, made safe to show."""

import re

# Control characters drive a terminal, and an override makes text read backwards.
_DECEPTIVE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]")
# Right-to-left text needs these, but one that is left unclosed reverses the figures after it.
_EMBEDDINGS = re.compile("[\u202a-\u202c\u2066-\u2069]")


def displayable(text: str) -> str:
    """Return the text without the characters that would change how it, or what follows it, is shown."""
    return _EMBEDDINGS.sub("", _DECEPTIVE.sub("\ufffd", text))
