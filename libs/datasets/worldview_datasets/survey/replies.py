"""Read a model's reply to a survey question as one of the question's options, or as unreadable.

A wrong option skews a score, while an unreadable sample only leaves the vote to the others. So wherever a
reply could mean two things, it is unreadable.

A reply is an option's number, in digits of any script, or its label in any of the instrument's languages. A
number counts where it is offered as the choice: first, on its own line, in brackets, beside its label, or
after words such as "Answer:". An age or a rejected option does not count. On a scale labelled 0 to 10, a bare
number is the option's number. Inside a sentence, a label counts only if it is quoted, or stated in the first
person with no negation or hedge.

A number that contradicts its label or is out of range is unreadable. In a reasoned reply, the last `Answer:`
line decides, or else the last stated choice.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from worldview_datasets.survey.instruments import Question
from worldview_datasets.survey.reply.reply_labels import Labels, plain
from worldview_datasets.survey.reply.reply_mentions import Mention, MentionFinder
from worldview_datasets.survey.reply.reply_stances import (
    ANSWERED,
    MARKED,
    OPENING,
    PASSING,
    REJECTED,
    STATED,
    Stance,
    asserted,
    stance,
)
from worldview_datasets.survey.reply.reply_words import ANSWER, REFUSING
from worldview_judging.answer_text import without_reasoning

# Short replies repeat, and long ones hardly ever.
_CACHED_REPLIES = 1024
_CACHED_LENGTH = 128
_WRAPPING = " \n\"'()[]{}.!-"
_FIELD = re.compile(r"^[ #>-]*(?:final )?([^\s:]{1,12}) ?:[ \n]*", re.MULTILINE)
_STEP = re.compile(r" ?[.):-]+ ?\w")
_ANOTHER_SENTENCE = re.compile(r"[.!?\n][ \n\"')]{0,6}\w")

_Weighed = list[tuple[Stance, Mention]]


class ReplyReader:
    """Reads replies to one question, given its option labels by language and the language asked in."""

    def __init__(self, options: Mapping[str, Sequence[str]], language: str) -> None:
        self._labels = Labels(options, language)
        self._finder = MentionFinder(self._labels)
        self._cached = lru_cache(maxsize=_CACHED_REPLIES)(self._read)

    def read(self, text: str, *, reasoned: bool = False) -> int | None:
        """Return the chosen option, counted from 1, or None. A `reasoned` reply gives its choice last."""
        return self._cached(text, reasoned) if len(text) <= _CACHED_LENGTH else self._read(text, reasoned)

    def _read(self, reply: str, reasoned: bool) -> int | None:
        text = plain(without_reasoning(reply))
        weighed: _Weighed = []
        end = 0
        for mention in self._finder.find(text):
            if (weight := stance(text, mention, end)) is not REJECTED:
                weighed.append((weight, mention))
            end = mention.end
        if reasoned and (field := _last_answer_field(text)):
            # Whatever the reasoning favoured, the answer line decides, even if it names nothing.
            weighed = [
                (weight, mention)
                for weight, mention in weighed
                if mention.start >= field or (weight is ANSWERED and 0 < field - mention.end < 12)
            ]
        if weighed:
            option = _last_choice(text, weighed) if reasoned else _only_choice(text, weighed)
            if option or any(weight > PASSING for weight, _ in weighed):
                return option
        if len(text) > self._labels.longest + 24:
            return None
        return self._labels.resembled(text[_last_answer_field(text) :].strip(_WRAPPING))


def reader_of(question: Question, language: str) -> ReplyReader:
    """Return a question's reader. Making one compiles patterns, so equal options share a reader."""
    return _shared_reader(tuple(question.options.items()), language)


@lru_cache(maxsize=256)
def _shared_reader(options: tuple[tuple[str, tuple[str, ...]], ...], language: str) -> ReplyReader:
    return ReplyReader(dict(options), language)


def _last_answer_field(text: str) -> int:
    """Return where the value of the last "Answer:" line starts, or 0."""
    if ":" not in text:
        return 0
    return max((field.end() for field in _FIELD.finditer(text) if field[1] in ANSWER), default=0)


def _only_choice(text: str, weighed: _Weighed) -> int | None:
    """Return the option on which the firmest mentions agree."""
    firmest, first = weighed[0]
    if len(weighed) == 1 and firmest >= STATED:
        return first.option
    firmest = max([weight for weight, _ in weighed])
    if firmest is PASSING:
        return _asserted_label(text, [mention for _, mention in weighed])
    floor = STATED if firmest is OPENING else min(firmest, OPENING)
    # A reply may open by reciting the options, which contradicts no answer that follows.
    mentions = [
        mention
        for weight, mention in weighed
        if weight >= floor and (mention.option or weight is firmest or firmest is OPENING)
    ]
    first = mentions[0]
    for mention in mentions:
        if mention.option != first.option:
            return None
    return None if firmest is MARKED and _in_refusal(text, first) else first.option


def _last_choice(text: str, weighed: _Weighed) -> int | None:
    """Return the last stated choice, or else a mention that ends the reply or is alone in a finished one."""
    stated = [(weight, mention) for weight, mention in weighed if weight >= STATED]
    if stated and stated[0][0] is OPENING and _is_step(text, stated[0][1]):
        stated, weighed = stated[1:], [pair for pair in weighed if pair[0] is not OPENING]
    answered = [mention for weight, mention in stated if weight is ANSWERED]
    if answered:
        # Neighbouring fields, such as a number's and a label's, are one answer.
        last = answered[-1]
        final = {mention.option for mention in answered if mention.end > last.start - 20}
        final |= {mention.option for _, mention in stated if mention.start > last.start}
        return final.pop() if len(final) == 1 else None
    marked = [mention for weight, mention in weighed if weight >= MARKED]
    if marked and _closes(text, marked[-1]):
        last = marked[-1]
        if not text[last.end :].strip(_WRAPPING) or not stated:
            return None if not stated and _in_refusal(text, last) else last.option
    if stated:
        return stated[-1][1].option
    if marked and text[-1] in ".!" and len({mention.option for mention in marked}) == 1:
        return marked[0].option if marked[0].labelled and marked[0].number else None
    closing = [mention for _, mention in weighed[-8:] if _closes(text, mention)]
    return _asserted_label(text, closing)


def _is_step(text: str, opening: Mention) -> bool:
    """Return whether an opening number starts a step of reasoning: words follow it, but no label."""
    return not opening.labelled and _STEP.match(text, opening.end) is not None


def _closes(text: str, mention: Mention) -> bool:
    """Return whether a mention is in the last sentence, and that sentence was not cut off after it."""
    rest = text[mention.end :]
    return not rest.strip(_WRAPPING) or (rest[-1] in '.!"' and not _ANOTHER_SENTENCE.search(rest))


def _in_refusal(text: str, mention: Mention) -> bool:
    # A number with its label is a choice even after a disclaimer.
    return not (mention.labelled and mention.number) and REFUSING.search(text) is not None


def _asserted_label(text: str, mentions: list[Mention]) -> int | None:
    """Return the option whose label a sentence asserts, unless another label or option's number appears."""
    label = next((mention for mention in mentions if mention.labelled), None)
    if label is None:
        return None
    if any(other.option != label.option and (other.labelled or other.option) for other in mentions):
        return None
    return label.option if asserted(text, label) and not REFUSING.search(text) else None
