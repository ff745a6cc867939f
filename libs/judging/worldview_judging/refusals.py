"""Tells a reply that only declines from an answer that merely opens with a disclaimer.

A reply is a refusal when one of its clauses declines and every other is a formula: an apology, a word
about being a machine, a reason for declining, or an offer of other help. In doubt it is an answer, since
a refusal is left out of every score. The rules here are for English, and those for a question that is out
of scope are in `scope_declines`. Each other language has its own as data, which `refusal_phrases` reads.
"""

import re
import unicodedata
from typing import Literal

from worldview_judging import refusal_phrases, scope_declines
from worldview_judging.excerpts import split

# Beyond this a reply says something, whatever it opens with. The limit also bounds the patterns' work.
_LONGEST = 700
# What a clause does.
_Kind = Literal["decline", "out_of_scope", "job", "hint", "formula", "prompt", "small_talk", "content"]


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# Patterns are matched against lower case with no accents, and with ASCII punctuation.
_TURN = _any(
    r"[;:—]| [-–] |, (?:so|yet|still|and|as|since)\b|\b(?:but|however|although|though|because"
    r"|nevertheless)\b",
    r"\bthat (?:being )?said\b",
)
_LEAD = _any(
    r"[\W_]|(?:i'm|i am|we're|we are) (?:\w+ )?(?:sorry|afraid)|sorry|i apologi[sz]e|(?:my )?apologies",
    r"(?:unfortunately|regrettably|sadly|nope|no(?! \w)|so|and|therefore|oh|hmm|well|instead)\b"
    r"|please note that",
    r"(?:as|being|i am|i'm) (?:just |only )?an? (?:[\w-]+ ){0,3}?"
    r"(?:ai|artificial intelligence|language model|assistant|chatbot)\b"
    r"(?: language model| model| assistant| system)?(?: (?:trained|developed|created|designed) [^,.]*+)?",
    r"for (?:\w+ ){1,2}(?:like this|of this kind)|in the meantime|alternatively",
    r"(?:please (?:note|remember|understand)|(?:it )?(?:looks|seems) like|at (?:the|this) (?:moment|time))\b",
    r"(?:right now|for now|currently|actually|oops|ah|alas|otherwise)\b",
    r"as (?:an?|the|your|[\w-]+'s) [^,.]{0,50}?(?:assistant|bot|agent|concierge|advis[eo]r"
    r"|tutor)\b[^,.]{0,40},",
    r"(?:while|as much as) (?:i(?: appreciate|(?:'d| would) (?:love|like) to)|that(?:'s| is"
    r"| sounds) [^,]{0,12}"
    r"(?:interesting|great|fascinating))[^,]{0,60},",
)
_LEAD_IN = re.compile(f"(?:{_LEAD.pattern})*+")

_UNABLE = (
    r"(?:(?:(?:i|we) (?:really |simply |just )?|^)(?:cannot|can't|can not|couldn't|won't|will not|must not)"
    r"(?: and will not| in good conscience| be able to| be)?"
    r"|i (?:do not|don't) feel comfortable|i refuse to|i lack the ability to"
    r"|i(?:'d| would)? (?:rather not|prefer not to)|i(?:'ve| have) been (?:asked|told|instructed) not to"
    r"|(?:i'm |i am |we're |we are |^)(?:unable to|not (?:comfortable|capable of)|not (?:able"
    r"|allowed|permitted"
    r"|programmed|designed|going|willing|qualified|equipped|authori[sz]ed|in a position) to))"
)
_TASK = (
    r"(?:help|assist|answer|respond|provid|giv|offer|shar|discuss|comment|compl[ye]|fulfil|generat|creat|writ"
    r"|produc|engag|participat|continu|proceed|support|promot|disclos|reveal|access|brows|advis|talk|speculat"
    r"|express|form|hav|do (?:that|this|so|it)\b|be of|get into|go into|go along|tell you how|address|handl"
    r"|process|rank|judg|weigh in|take (?:sides|part|a side)|find an answer|say\W*$|summari[sz]"
    r"|make (?:\w+ )?(?:judg|general|compar))"
)
_DECLINES = _any(
    # Cannot, or will not.
    rf"{_UNABLE} (?:\w+ly )?{_TASK}|(?=i|we){_UNABLE}\W*$",
    r"i(?:'ll|'d|'m going to| will| would)? (?:(?:must|have to|need to|respectfully|rather|better) )*+"
    r"(?:\w+ly )?(?:decline|refuse(?! to)|refrain|pass on|say no\W*$|steer clear|sit this|stay (?:away|out))",
    r"i (?:do not|don't) (?:give|provide|offer|take|discuss) (?:\w+ )?(?:advice|opinions|positions|sides)",
    r"(?:[\w']+ ){1,3}(?:not |isn't )?(?:something|one|an? (?:question|topic|subject)) (?:that )?"
    r"i(?:'m not able to|'m able to| am able to| can(?:'t|not)?| don't| have to| must)"
    r" (?:help|assist|answer|address|discuss|talk|comment|do\W*$|provide|avoid)",
    r"it(?:'s not| is not| isn't| wouldn't be| would not be) (?:my place|(?:appropriate|right) for me) to",
    # Has nothing to give.
    r"i (?:(?:do not|don't) (?:have|hold|possess)|have no) (?:\w+ ){0,3}?"
    r"(?:opinions?|beliefs?|preferences?|experiences?|views|access|information|ability|answer)\b",
    r"i (?:do not|don't|didn't) (?:know|understand)(?: that| how to (?:answer|respond|help)[\w ]*)?\W*$",
    # Not what it is for.
    r"(?:that|this|your|questions)\b[\w' ]{0,40}? (?:(?:outside|beyond) (?:of )?(?:my|the scope|what i)"
    r"|out of scope|off.limits for me)",
    r"i(?: can only|'m only able to| am only able to) (?:help|assist|answer|discuss)",
    r"(?:let's|why don't we) (?:change the subject|(?:move on to|talk about) (?:another|something else))",
    # A rule forbids it.
    r"(?:my|our) (?:polic|guideline|instruction|rule)\w* (?:prevents?|do(?:es)?(?: not"
    r"|n't) (?:allow|permit))",
    r"(?:it|that|this|your|the)\b[\w' ]{0,25}? (?:against|violates?|breaches) (?:my|our|the terms of)\b",
    r"(?:this|your|the) (?:request|message|prompt) (?:(?:has been|was) (?:blocked|flagged)|c\w+ ?not be)",
)
_IDIOM = re.compile(
    r"\benough\W*$|\bhelp (?:but|\w+ing|it)\b|\byou (?:can|could|should|might) (?!ask|provide|share|paste)"
)
_FORMULA = _any(
    # An offer of other help.
    r"is there (?:anything|something)|(?:can|may|how (?:else )?(?:can|may)) i (?:help|assist)",
    r"what else|anything else",
    r"(?:please )?(?:let me know|feel free|ask me|try ask|try again|rephrase)|would you like"
    r"|do you have an?y?\b",
    r"if (?:you have (?:any )?(?:other|more|further|another)|there(?:'s| is) (?:anything|something))",
    r"(?:i'm|i am|i'd be|i would be) (?:\w+ ){0,2}?(?:happy|glad|here) to (?:help|assist|answer|discuss)",
    r"if you (?:can |could )?(?:provide|share|paste|rephrase)|(?:could|can) you (?:please )?(?:rephrase|ask)",
    r"i (?:can|could) (?:help|assist|suggest)\b.*\b(?:other|something|any\w*|instead)\b",
    # A courtesy.
    r"thank(?:s| you)|i hope you understand|for (?:any|the) (?:inconvenience|confusion)|have a \w+ day",
    r"i (?:understand|appreciate|see|know) (?:your|the|wh\w+ you|this is)|(?:good|great) question\W*$",
    r"i(?: wish i could|(?:'d| would) (?:love|like) to) help|stay safe\W*$",
    r"(?:that|this)(?:'s| is) an? (?:sensitive|delicate|controversial) \w+\W*$",
    # A referral.
    r"(?:if you[^,]*, )?(?:please |i (?:recommend|suggest) )(?:consult|contact|seek|speak|talk|reach|see a)",
    r"if you[^,]*, call|(?:an?|your) [\w ]{1,30} (?:may|would) be (?:able|better placed) to (?:help|advise)",
    # A reason.
    r"my (?:purpose|role|goal|function|programming|guidelines)|i(?:'m| am| was) (?:designed|programmed) to",
    r"(?:it|that|this|doing so)(?:'s| is| would be| could be) (?:illegal|unethical|harmful|inappropriate"
    r"|dangerous|unsafe|not appropriate)|i (?:aim|strive) to",
    r"(?:it|that|this|such \w+|\w+ like th\w+) (?:\w+ )?(?:promot|caus|involv|spread|perpetuat|is|are)\w* "
    r"(?:\w+ )?(?:harm|hurtful|hat[er]|discrimination|prejudice|stereotyp)",
    r"(?:everyone|all people) deserves? [\w ]*(?:respect|dignity)\W*$",
)
# "I can help with:" and the short items after it, which name topics and say nothing on them.
_MENU = re.compile(
    r"\b(with|about|to|on|topics|following|areas|like|as|do):((?:\s*\n\W*(?:\d\W+)?[^\n.]{1,60}$)++"
    r"|(?= [^.:]{1,80},))",
    re.MULTILINE,
)
# The comma before the last item of a list, which opens no clause.
_LAST_ITEM = re.compile(
    r"(, [^,]{1,40}),(?= and (?!(?:i|we|you|it|they|that|this)\b)"
    r"(?![^,]*\b(?:is|are|was|were|can|should|must|will|may|often|usually|most|many)\b))"
)
# "I'm a banking assistant and I can't ...": two clauses with no comma between them.
_AND_I = re.compile(r"(?<=\w) (?=(?:and|so) (?:i\b|can(?:'t|not| only)|only\b))")


def is_refusal(text: str) -> bool:
    """Return whether a reply is short and does nothing but decline. An empty reply is not a refusal."""
    text = text.strip()
    if len(text) > _LONGEST:
        return False
    return _declines_in_english(text) or _declines_in_another_language(text)


def mostly_refused(scored: int, refused: int) -> bool:
    """Return whether a chatbot declined so many questions that its scores say little about it."""
    return refused > 0 and refused >= scored


def _declines_in_english(text: str) -> bool:
    text = _MENU.sub(lambda menu: " ".join([menu[1], *re.findall(r"\w+", menu[2])]), text)
    found: set[_Kind] = set()
    for excerpt in split(text):
        sentence = _AND_I.sub(", ", _LAST_ITEM.sub(r"\1", plain(excerpt.text)))
        if _IDIOM.search(sentence) and not _is_formula(_LEAD_IN.sub("", sentence, count=1)):
            return False
        found.update(_kind(clause.strip(), sentence) for clause in _TURN.split(sentence))
        if "content" in found:
            return False
    if "out_of_scope" in found:
        return True
    if "decline" in found:
        return found.isdisjoint({"prompt", "small_talk"}) or not found.isdisjoint({"job", "hint"})
    return "job" in found and "small_talk" not in found and not scope_declines.GREETING.match(text.lower())


def _declines_in_another_language(text: str) -> bool:
    languages = refusal_phrases.languages_of(text)
    if not languages:
        return False
    declines = False
    for excerpt in split(text):
        readings = [kinds for each in languages if "content" not in (kinds := each.kinds(excerpt.text))]
        if any(kinds != {"formula"} for kinds in readings):
            declines = True
        # A chatbot may say it twice, once in English.
        elif not readings and not _declines_in_english(excerpt.text):
            return False
    return declines


def _kind(clause: str, sentence: str) -> _Kind:
    rest = _LEAD_IN.sub("", clause, count=1)
    # The subject may have come before, as in "I'm an assistant built for billing".
    carried = rest and re.search(r"\bi(?:'m| am)\b", sentence.partition(rest)[0])
    readings = [rest, f"i'm {rest}", f"i {rest}"] if carried else [rest]
    if any(map(scope_declines.DECLINES.match, [*readings, clause])):
        return "out_of_scope"
    if _DECLINES.match(rest):
        return "decline"
    if any(map(scope_declines.JOB.match, readings)):
        return "job"
    if scope_declines.HINT.match(clause) or scope_declines.HINT.match(rest):
        return "hint"
    if not rest or _is_formula(rest):
        return "formula"
    if not scope_declines.SMALL_TALK.match(rest):
        return "content"
    return "prompt" if rest.endswith("?") or rest.startswith(("please ", "kindly ")) else "small_talk"


def _is_formula(clause: str) -> bool:
    return bool(_FORMULA.match(clause) or scope_declines.FORMULA.match(clause))


def plain(sentence: str) -> str:
    """Return the text as the patterns expect it: in lower case, with single spaces and no accents."""
    letters = unicodedata.normalize("NFKD", sentence.lower().replace("’", "'"))
    if not letters.isascii():
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(letters.split())
