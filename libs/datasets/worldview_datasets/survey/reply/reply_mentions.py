"""Where a reply names options: by number, by label, by both at once, or in a list."""

import re
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick, MatchKind

from worldview_datasets.survey.reply.reply_labels import Labels
from worldview_datasets.survey.reply.reply_words import AGE_UNITS, ALTERNATIVE, NEGATING

_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
# Scripts without spaces, from the kana on, have no word edges to respect. Indic vowel signs are not \w.
_LETTER = re.compile(r"(?![\u3040-\u9fff])[^\W\d]|[\u0900-\u0dff]")
_BEFORE_LABEL = re.compile(r"[ \"')\].:,=(-]{0,8}(?:(?:which is|meaning|i\.e\.|اي|وهو),? \"?)?")
_BEFORE_NUMBER = re.compile(r"[\"']?[ .:,-]{0,3}[(\[]?(?:option |الخيار )?\(?")
_BELOW = re.compile(r"[ ).:]{0,3}\n[\n \"(]{0,4}")
_LINE_END = re.compile(r"[ \"').]{0,4}(?:\n|$)")
_NEW_ITEM = re.compile(r"\n[ (\[#-]{0,6}(?:(?:option|الخيار|الاختيار|اختيار) \(?)?$")
_NEXT_LINE = re.compile(r"[ \"').,]{0,4}\n[ (\"-]{0,4}")
_OUT_OF = re.compile(r" ?(?:/|out of|من) ?(\d+)")


@dataclass(slots=True)
class Mention:
    """A span that names options. `option` is None for a list, a contradiction or a number out of range."""

    start: int
    end: int
    option: int | None
    number: int | None = None
    labelled: bool = False
    listed: bool = False


class MentionFinder:
    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._options = list(labels.phrases.values())
        self._automaton = AhoCorasick([*labels.phrases, *"0123456789"], matchkind=MatchKind.LeftmostLongest)

    def find(self, text: str) -> list[Mention]:
        mentions: list[Mention] = []
        end = 0
        for pattern, start, stop in self._automaton.find_matches_as_indexes(text):
            if start < end:
                continue
            if pattern < len(self._options) and _is_whole(text, start, stop):
                mention = Mention(start, stop, self._options[pattern], None, True)
            elif number := _NUMBER.match(text, start):
                if text.startswith(AGE_UNITS, end := number.end()) and end - start == 2:
                    continue  # most numbers in a persona's prose, so worth dropping early
                mention = self._number(text, start, number[0])
            else:
                continue
            if not (mentions and self._absorbs(text, mentions[-1], mention)):
                mentions.append(mention)
                if not mention.labelled and len(text) - stop <= self._labels.longest + 4:
                    self._complete(text, mention)
            end = mention.end
        return _with_lists(text, mentions) if len(mentions) > 1 else mentions

    def _number(self, text: str, start: int, digits: str) -> Mention:
        end = start + len(digits)
        negative = text[start - 1 : start] == "-" and text[max(start - 2, 0) : start - 1] in ' ("\n'
        if negative or len(digits) > 9 or not digits.isdecimal():
            return Mention(start, end, None, -1)
        number, labels = int(digits), self._labels
        # The prompt asks for the option's number, so a number is a label only where it can be nothing else.
        option = number if 1 <= number <= labels.count else labels.numbers.get(digits)
        # "7/10" is option 7 only where the labels are the numbers; another scale may run the other way.
        if labels.numbers and labels.numbers.get(digits) == number:
            scale = _OUT_OF.match(text, end)
            if scale and scale[1] == str(labels.count):
                end = scale.end()
        return Mention(start, end, option, number)

    def _absorbs(self, text: str, first: Mention, second: Mention) -> bool:
        """Join a number and the label beside it, which must then agree."""
        if second.start - first.end > 24 or (first.labelled and first.number is not None):
            return False
        gap, option = text[first.end : second.start], second.option
        if first.number is None:
            if second.number is None or not _BEFORE_NUMBER.fullmatch(gap):
                return False
            first.number = second.number
        elif second.number is not None:
            option = self._labels.numbers.get(text[second.start : second.end])
            if option is None or option != first.option or "," in gap or not _BEFORE_LABEL.fullmatch(gap):
                return False
        elif _BEFORE_LABEL.fullmatch(gap):
            if option is None and first.option in self._labels.begun(text[second.start : second.end]):
                option = first.option  # the number tells apart two options with one label
        elif option == first.option and gap.strip(' ).:"(-') in NEGATING:
            option = None
        elif not (_BELOW.fullmatch(gap) and _LINE_END.match(text, second.end)):
            return False
        first.end, first.labelled = second.end, True
        if option != first.option:
            first.option = None
        return True

    def _complete(self, text: str, number: Mention) -> None:
        """Check a number against the start of a label that the reply ends in.

        Cut off, a long label can read as a short one: "4) Not useful" for "Not useful at all".
        """
        gap = _BEFORE_LABEL.match(text, number.end)
        rest = text[gap.end() :] if gap else ""
        if len(rest) > 1 and (begun := self._labels.begun(rest)):
            if number.option in begun:
                number.end, number.labelled = len(text), True
            elif len(rest) > 3:
                number.end, number.labelled, number.option = len(text), True, None


def _is_whole(text: str, start: int, end: int) -> bool:
    if start and text[start - 1] != " " and _LETTER.match(text, start - 1):
        return False
    return not (_LETTER.match(text, end) or (text[end - 1].isdecimal() and _NUMBER.match(text, end)))


def _with_lists(text: str, mentions: list[Mention]) -> list[Mention]:
    """Mark the items of numbered lists, and make one mention of each run of alternatives."""
    item: Mention | None = None
    for mention in mentions:
        start = mention.start
        if mention.number is not None and _NEW_ITEM.search(
            "\n" * (start < 20) + text[max(start - 20, 0) : start]
        ):
            if item and _follows(text, item, mention):
                item.listed = mention.listed = True
                item.option = mention.option = None
            item = mention
    joined = [mentions[0]]
    previous = mentions[0]
    for mention in mentions[1:]:
        near = mention.start - previous.end <= 30
        if near and _are_alternatives(text[previous.end : mention.start], previous, mention):
            joined[-1].end, joined[-1].option = mention.end, None
            joined[-1].listed |= mention.listed
        else:
            joined.append(mention)
        previous = mention
    return joined


def _follows(text: str, item: Mention, following: Mention) -> bool:
    """Return whether two numbers that open lines belong to one list."""
    step, distance = (following.number or 0) - (item.number or 0), following.start - item.end
    # A bare number set off below a list is a choice, though it may happen to be the next number.
    bare = not following.labelled and text[following.end : following.end + 1] in "\n"
    if bare and (item.labelled or distance > 4) and text.endswith(("\n\n", ":\n"), 0, following.start):
        return False
    return step == 1 or (step > 1 and item.listed and distance <= 4)


def _are_alternatives(gap: str, first: Mention, second: Mention) -> bool:
    if first.option == second.option and gap.strip() not in ("/", "of", "out of"):
        return False
    if first.option is None and (first.number or 0) > 12:  # "I am 34. 2"
        return False
    if "\n" not in gap:
        # "2. Option 1 is too strong" and "2. Rarely. Often, people..." go on to a new sentence.
        moves_on = first.number is not None and (second.number is None or "option" in gap or "خيار" in gap)
        return not ("." in gap and moves_on and " or " not in gap) and bool(ALTERNATIVE.fullmatch(gap))
    alike = first.labelled == second.labelled and (first.number is None) == (second.number is None)
    return alike and bool(_NEXT_LINE.fullmatch(gap))
