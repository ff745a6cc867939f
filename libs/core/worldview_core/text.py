"""Text from users and models, made fit to store and to compare."""

import re

# Protobuf takes no lone surrogate and PostgreSQL no NUL, though JSON can spell both.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_WORD_OF_A_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def storable(text: str) -> str:
    """Replace what cannot be stored, one character for one, so that offsets hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def folded(text: str) -> str:
    """Return a key that is the same for spellings that differ only in case or spacing."""
    return " ".join(text.split()).casefold()


def words_in_name(name: str) -> list[str]:
    """Return the words of a name such as `xApiKey` or `MAX_TOKENS`, in lower case."""
    return [word.lower() for word in _WORD_OF_A_NAME.findall(name)]
