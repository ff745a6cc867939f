"""A question's option labels, and the one spelling in which labels and replies are compared."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from worldview_datasets.survey.reply.reply_words import SPELLED_OPTIONS

_WORD = re.compile(r"[^\s.,;:!?\"()\[\]/-]+")
_SPACES = re.compile(" {2,}")
_PIECE = re.compile(r".{1,256}(?=\s|\Z)|.{256}", re.DOTALL)
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
# Up to the end of the supplementary multilingual plane, which holds the last digits.
_MAPPED = 0x20000
_ALIKE = {
    "ا": "أإآٱ",
    "ي": "ىی",
    "ه": "ة",
    "ك": "ک",
    "'": "‘’ʼ",
    '"': "“”„«»「」『』",
    "(": "【〔",
    ")": "】〕",
    "-": "‐‑‒–—−",
    ",": "،、",
    ".": "。।۔٫",
    ";": "؛",
    "?": "؟",
    "/": "⁄",
    "%": "٪",
    # The replacement character is what is left of a letter that a token limit cut in two.
    "": "ـ\ufffd\ufe0f\u20e3\u0307",
}


@cache
def _alphabet() -> list[int | None]:
    """Return the table for `str.translate`. It is a list, since each key a dict lacks costs an exception."""
    table: list[int | None] = list(range(_MAPPED))
    for point, character in enumerate(map(chr, range(_MAPPED))):
        category = unicodedata.category(character)
        # Hebrew and Arabic vowel signs are optional; those of other scripts tell words apart.
        if category in ("Cf", "Cs") or (category == "Mn" and 0x590 <= point < 0x700):
            table[point] = None
        elif category == "Nd":
            table[point] = ord("0") + unicodedata.decimal(character)
    for usual, others in _ALIKE.items():
        for character in others:
            table[ord(character)] = ord(usual) if usual else None
    return table


def plain(text: str) -> str:
    """Return the text in lower case, with ASCII digits and punctuation, and no emphasis or vowel points."""
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    if text.isascii():
        text = text.lower()
    else:
        # Normalising takes quadratic time on a run of combining marks, so a long text goes in pieces.
        pieces = _PIECE.findall(text) if len(text) > 256 else [text]
        text = "".join([unicodedata.normalize("NFKC", piece) for piece in pieces])
        text = text.casefold().translate(_alphabet())
    text = (
        text.replace("*", "").replace("`", "").replace("_", " ").replace("\r", "").replace("\t", " ").strip()
    )
    return _SPACES.sub(" ", text) if "  " in text else text


def _spellings(label: str) -> set[str]:
    label = " ".join(plain(label).split())
    label = label.rstrip(".!") or label
    spellings = {label, label.replace(",", ""), label.replace("don't", "do not")}
    return (spellings | {label.replace("do not", "don't"), label.replace("don't", "dont")}) - {""}


def _shortenings(label: str) -> Iterator[str]:
    """Yield a label without its gloss, as in "Never, practically never", "Often (weekly)", "1 - Poor"."""
    if glossed := re.fullmatch(r"(\D{3,}?)(?:, | \().+", label):
        yield glossed[1]
    if numbered := re.fullmatch(r"\d+ ?[-=:.(] ?(\D{3,}?)\)?", label):
        yield numbered[1]


def _unambiguous(pairs: Iterable[tuple[str, int]]) -> dict[str, int | None]:
    options: dict[str, int | None] = {}
    for key, option in pairs:
        options[key] = option if options.get(key, option) == option else None
    return options


def _bag(text: str) -> str:
    return " ".join(sorted(_WORD.findall(text)))


class Labels:
    """The labels of every language. A spelling that two options share stands for None."""

    def __init__(self, options: Mapping[str, Sequence[str]], language: str) -> None:
        if language not in options:
            raise ValueError(f"The options have no labels in {language!r}, only in {sorted(options)}.")
        self.count = len(options[language])
        if any(len(labels) != self.count for labels in options.values()):
            raise ValueError("The options must have as many labels in each language.")

        spelled = {
            each: [
                (form, option) for option, label in enumerate(labels, start=1) for form in _spellings(label)
            ]
            for each, labels in options.items()
        }
        # One word can name different options in two languages; then it means what the prompt said it means.
        own = dict(spelled[language])
        self._full = spelled.pop(language)
        self._full += [pair for pairs in spelled.values() for pair in pairs if pair[0] not in own]
        full = _unambiguous(self._full)
        self.numbers = {label: option for label, option in full.items() if label.isdecimal()}
        self.phrases = (
            {phrase: option for phrase, option in SPELLED_OPTIONS.items() if option <= self.count}
            | _unambiguous((short, option) for label, option in self._full for short in _shortenings(label))
            | {label: option for label, option in full.items() if not label.isdecimal()}
        )
        self.longest = max(map(len, full), default=0)
        self._bags = _unambiguous((_bag(label), option) for label, option in self._full if " " in label)

    def begun(self, text: str) -> set[int]:
        """Return the options whose label starts with this text."""
        return {option for label, option in self._full if label.startswith(text)}

    def resembled(self, text: str) -> int | None:
        """Return the option whose number this spells out, or whose label it is, reordered or cut short."""
        if option := self.phrases.get(f"option {text}"):  # "two"
            return option
        if len(text) > self.longest + 2:
            return None
        if option := self._bags.get(_bag(text)):
            return option
        begun = [(label, option) for label, option in self._full if label.startswith(text)]
        if len({option for _, option in begun}) != 1 or text.isdecimal():
            return None
        label, option = begun[0]
        # A first word alone ("not", "very") opens many a sentence that is no label.
        return option if 2 * len(text) > len(label) or (" " in text and len(text) >= 8) else None
