"""The encoding of a file whose user named none: chardet's answer, where it can be relied on."""

import re

import chardet

# A non-ASCII byte, other than the quotes and dashes that Windows' code pages have in common.
_LETTER = re.compile(rb"[^\x00-\x7f\x91-\x94\x96\x97]|\w[\x93\x94]\w")
# A Latin letter that touches a Greek, Cyrillic, Hebrew or Arabic one, as in Italian taken for Cyrillic.
_MIXED = re.compile("[A-Za-z][\u0370-\u06ff]|[\u0370-\u06ff][A-Za-z]")


def detected(opening: bytes) -> str | None:
    """Return the encoding of the text that opens with these bytes, or None if it is not certain."""
    if opening.isascii():
        return "utf-8"
    # Lines of ASCII say nothing of the encoding. UTF-16, which has NULs, cannot be cut at single bytes.
    lines = b"\n".join(b"" if each.isascii() else each for each in opening.splitlines())
    found = _detect(opening if b"\0" in opening else lines)
    if not (name := found["encoding"]) or found["confidence"] <= chardet.MINIMUM_THRESHOLD:
        return None
    return name if name.lower().startswith("utf") or _fits_the_words(name, lines) else None


def _fits_the_words(encoding: str, text: bytes) -> bool:
    """Return whether the non-ASCII words alone confirm the encoding. English round them misleads chardet."""
    words = b" ".join(sorted(filter(_LETTER.search, set(text.split())), reverse=True))
    read = words.decode(encoding, "replace")
    return read == words.decode(_detect(words)["encoding"] or "ascii", "replace") and not _MIXED.search(read)


def _detect(text: bytes) -> chardet.DetectionDict:
    return chardet.detect(text, max_bytes=len(text) + 1, prefer_superset=True)
