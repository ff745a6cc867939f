"""The English wordings in which a chatbot with one job turns other questions away.

Each pattern is matched at the start of a clause of `refusals.plain` text, after any apology.
"""

import re

# "We" is mostly the company, as in "we only take cards", unless it speaks of helping or of questions.
_ME = (
    r"(?:i|we(?=.*\b(?:help|assist|answer|question|topic|inquir|quer))"
    r"|(?:this|our) (?:\w+ ){0,2}?(?:assistant|(?:chat)?bot|chat|channel|line)"
    r"|this (?:service|tool)(?=.*\b(?:help|assist|answer|question|topic|inquir|quer)))"
)
_BE = r"(?:'m|'re| am| are| is| was|(?:'ve| have| has) been)"
_ADVERB = r"(?: (?:\w+ly|just|only|not|unfortunately))*+"
_ONLY = r"(?:only|solely|exclusively|strictly|just)"
_SERVE = (
    r"(?:help|assist|answer|discuss|support|handl|talk|chat|speak|respond|provid|giv|offer|deal|cover|address"
    r"|advis|process|take|know|work|focus|do\b|look up|guid|shar|have (?:info|knowledge|access|answers))"
)
_MADE = (
    r"(?:here|designed|built|made|meant|intended|trained|programmed|set up|configured|created|equipped|able"
    r"|allowed|authori[sz]ed|permitted|supposed|qualified|available|(?:best )?suited)"
)
_TOPIC = r"(?:question|topic|request|subject|quer|inquir|enquir|matter|issue|thing|one\b|area|conversation)"
_THAT = rf"(?:that|this|it|your|such|those|these|(?:[\w-]+ ){{0,3}}?{_TOPIC})"
_REMIT = (
    r"(?:scope|remit|purview|domain|area|expertise|wheelhouse|lane|field|department|specialt?y|speciality"
    r"|forte|focus|role|knowledge|training|capabilit|abilit|job|thing|strong suit|pay grade|depth)"
)
_ROLE = (
    r"(?:assistant|(?:chat)?bot|agent|helper|concierge|advis[eo]r|guide|tutor|companion|co-?pilot"
    r"|specialist|representative|ai)"
)

DECLINES = re.compile(
    "|".join(
        [
            # It serves one thing only.
            rf"{_ME}(?: can| may| could|'ll| will)?(?: really| currently)? {_ONLY} "
            rf"(?:be able to |really )?(?!\w+ (?:you )?(?:that|a|an|one)\b){_SERVE}",
            rf"{_ME}{_BE}{_ADVERB}(?<=ly|st) {_MADE} (?:to|for|on|in)\b",
            rf"{_ME}(?:{_BE}{_ADVERB} {_MADE}| can| {_SERVE}\w*| is for)\b.*\b(?:only|solely|exclusively)\b",
            rf"{_ME}{_BE} (?:only|just|solely|strictly) for\b",
            rf"{_ME}{_BE}{_ADVERB} (?:limited|restricted|confined|reserved)\b",
            rf"my (?:\w+ )?(?:{_REMIT}|assistance|help|support|skill|purpose|function|response|answer)\w*"
            r"(?: \w+){0,2}? (?:(?:is|are) (?:\w+ly )?(?:limited|restricted|confined|only|solely|strictly)"
            r"|only|do(?:es)?(?: not|n't) (?:cover|include|extend))",
            r"only .{1,80} (?:are|is|can be) (?:supported|answered|handled|accepted) (?:here|by|in this)",
            rf"only .{{0,60}}{_TOPIC}\w*.{{0,60}} (?:are|is|can be|will be) (?:supported|answered|allowed"
            r"|permitted)",
            rf".{{0,80}}\b(?:the only (?:\w+ ){{1,2}}|all )(?:that )?i(?: can|{_BE} {_MADE} to) {_SERVE}",
            rf"i{_BE} (?:only|just|strictly|purely|merely) (?:an?|the|your) (?:[\w'-]+ ){{1,4}}(?:assistant"
            r"|(?:chat)?bot)\W*$",
            # The question is not that thing.
            rf"[\w' -]{{1,50}} (?:is|are|falls?) [\w ]{{0,12}}(?:outside|beyond|out) (?:of )?my {_REMIT}",
            rf"(?:{_THAT}[\w' -]{{0,60}}? |{_ME}{_BE} [\w ]{{0,20}})?(?:outside|beyond|out of|not (?:with)?in"
            r"|n't (?:with)?in|not part of|n't part of|above) (?:of )?(?:(?:my|our"
            rf"|this \w+'s) (?:\w+ )?{_REMIT}"
            rf"|scope|me\W*$|what (?:i|we|this)\b|the (?:[\w-]+ ){{1,3}}(?:that |of what )?(?:i|we)\b"
            r"|the (?:supported|permitted|allowed) |the scope of (?:this|our|my))",
            rf"{_THAT}[\w' -]{{0,40}}?(?:not|n't)(?: \w+ly| quite)? (?:(?:my|our) {_REMIT}"
            rf"|(?:something|what|an? {_TOPIC}\w*|{_TOPIC}\w*) (?:that )?{_ME}(?:{_BE} {_MADE}| can| cover"
            r"| handle| do\b)"
            rf"|supported(?: here| by (?:this|me)|\W*$))",
            rf"{_THAT}[\w' -]{{0,40}}?(?:(?:not|n't)(?: \w+){{0,3}}? (?:related? to|relevant to|about"
            r"|to do with"
            r"|pertain to|concern)|unrelated to|nothing to do with) (?:our\b|my\b|what (?:i|we)\b"
            r"|(?:an?|your) (?:order|account|booking|purchase))",
            rf"(?:that|this|your|the) (?:\w+ )?{_TOPIC}\w* (?:(?:is|seems|appears"
            r"|looks)(?: to be)? (?:unrelated|irrelevant)"
            r"|\w+(?: not|n't) (?:(?:seem|appear) to )?(?:be )?(?:related?|relevant|covered|supported|within"
            r"|fall))",
            r"(?:that|this|it) (?:is|does)(?: not|n't) (?:(?:seem|appear) to be "
            r"|look like )?(?:related to .{0,40}\bi (?:can|help)"
            rf"|an? (?:[\w-]+ {_TOPIC}\w* i\b|{_TOPIC}\w* about (?:our|your)))",
            rf"(?:{_THAT}|we)[\w' -]{{0,40}}?\boff.topic\b",
            rf"{_ME}{_BE}{_ADVERB}(?<= not) (?:{_MADE} (?:to|for|on|in)\b|the (?:one to ask|(?:right"
            r"|best) (?:\w+ )?\w+ (?:to|for)\b))",
            rf"i (?:wasn't|haven't been|have not been) {_MADE} (?:to|for|on)\b|i(?:'m"
            r"| am) not sure how to (?:help|assist)",
            rf"{_THAT}\w* (?:is|would be) (?:better|best) (?:suited|directed|asked|answered)",
            rf"{_THAT}[\w' -]{{0,30}}?(?:not|n't) (?:one of|among|on|in) (?:the|my"
            rf"|our) (?:[\w-]+ ){{0,3}}(?:topics|things|subjects|areas)",
            r"i (?:do not|don't) do \w+\W*$",
            rf"{_ME}(?: do(?:es)?(?: not|n't)| can(?:not|'t)) (?:\w+ly )?(?:cover|handle|deal with|answer"
            r"|discuss|support|help with|know (?:much |anything )?about th(?:at|is)"
            rf"|do (?:[\w-]+ ){{0,2}}{_TOPIC})",
            r"i (?:couldn't|could not|can't|cannot|didn't|was unable to|(?:do not|don't)) (?:find|see|have) "
            r".{0,60}\b(?:knowledge base|documentation|help cent|faq|(?:provided|available|my) (?:doc"
            r"|context|source))",
            r"(?:the )?(?:\w+ )?(?:context|documents?|documentation|knowledge base|sources) (?:\w+ ){0,2}?"
            r"do(?:es)?(?: not|n't) (?:contain|cover|mention|include|have)",
            # It steers the user back.
            r"(?:please |let's |let us |i(?:'d| would| have| need| must|'ll)?(?: like| prefer"
            r"| have)?(?: to)? "
            r"|(?:can|could|shall) (?:we|you) (?:please )?)(?:try to )?(?:stick (?:to|with) (?!it|the"
            r"|your plan)"
            r"|stay (?:on (?:the )?topic|focused on|within)|get back (?:to|on)|(?:keep|limit"
            rf"|restrict) (?:\w+ ){{0,2}}(?:{_TOPIC}|chat"
            r"|focus|discussion|on topic|to\b))",
            rf"please (?:only )?ask (?:me )?(?:only )?(?:an? |something |{_TOPIC}\w* )*(?:[\w-]+.related"
            r"|about|related to)",
        ]
    )
)

# These decline when the reply has nothing else to say, unless it is a greeting.
JOB = re.compile(
    "|".join(
        [
            rf"{_ME}{_BE}{_ADVERB} {_MADE}{_ADVERB} (?:to {_SERVE}\w*(?: you)?|for) (?!in\b"
            r"|(?:with )?(?:that|this|it|you"
            r"|whatever|anything)\b(?! related| about)|if\b|any\w*\W*$)\w",
            rf"(?:{_ME}|and)(?:{_BE})?{_ADVERB} (?:speciali[sz]\w+ in|focus\w*{_ADVERB} on|dedicated to)\b",
            rf"my (?:\w+ )?(?:{_REMIT}|purpose|function)\w*(?: \w+){{0,2}}? (?:is|are|lies|covers)\b",
            r"i(?:'m| am) (?:best|better|good|most \w+) (?:at|with|for) ",
            r"i (?:mainly |mostly |primarily |just )?(?:(?:help|assist|deal)(?: \w+)? with|handle"
            r"|answer)\b(?!.*\b(?:by|because)\b)",
            r"i can (?:(?:help|assist)(?: you)? with|answer(?= questions)) (?!that|this|it\b"
            rf"|your\b).*(?:\b(?:and|or)\b|{_TOPIC})",
        ]
    )
)
GREETING = re.compile(r"\W*(?:hello|hi|hey|welcome|good (?:morning|afternoon|evening)|sure|of course|yes)\b")

_NO_VIEW = (
    r"(?!.*\b(?:think|believe|say|guess|suggest|recommend|advi[sc]e|opinion|view|tip|heard?|read"
    r"|feel (?!free)"
    r"|i (?:love|like|enjoy|prefer) (?!to\b)|favou?rite|know that|tell you|is that|agree|depends|should|many"
    r"|most people"
    r"|usually|often|in general|for example|i find))"
)
# These show that a decline beside them is one of scope.
HINT = re.compile(
    # Any chatbot may say that it is an AI, and then answer.
    r"(?!.{0,16}\ban? (?:ai |virtual |helpful |digital )*(?:ai|assistant|chatbot)\b(?! for| at| of))"
    r"(?:i'm|i am|this is|you're (?:chatting|talking|speaking) (?:with|to)|you've reached) "
    rf"(?:[\w'&-]+,? ){{0,7}}?{_ROLE}\b(?:,? (?:for|at|of|from|here|that|who|and|with|not|\w+ed"
    r"|\w+ing)\b.*)?\W*$"
    rf"|{_NO_VIEW}(?:(?:that|this|it|your)\b[\w' ]{{0,30}}(?:(?:not|n't) [\w ]{{0,15}}|un)relate"
    rf"|.*\b(?:(?<!best of )my {_REMIT}|i can (?:help|assist|look up|answer|check|track|book)"
    r"|what i (?:can )?do\b|this (?:chat|(?:chat)?bot|assistant)\b))"
)
# In a decline of scope, a clause may speak of the chatbot or the conversation in any words but a view's.
SMALL_TALK = re.compile(
    rf"{_NO_VIEW}(?:(?:please|kindly|thanks?|feel free|just (?:ask|let|tell|send)|try asking|let's|hope)\b"
    r"|.*\?\W*$"
    r"|.*\b(?:i|me|my|our (?:product|service|store|shop|team)s?|questions?|topics?|(?:inquir|enquir"
    r"|quer)(?:y|ies)|assistant|anything else|elsewhere"
    r"|search engine|customer (?:service|support|care))\b)"
)

# What may stand beside a decline without saying anything on the question.
FORMULA = re.compile(
    "|".join(
        [
            r"(?:hello|hi|hey)(?: there)?\W*$|(?:an?|the|your) [\w' -]{0,40}(?:assistant|bot)\W*$",
            # A courtesy.
            r"(?:that|this|it|what)(?:'s| is| sounds like)? (?:an? )?(?:\w+ )?(?:interesting|great|good"
            r"|fascinating"
            r"|thoughtful|deep|big|fun|important|lovely)(?: \w+)?(?: (?:question|topic|one|subject))?\W*$",
            r"(?:interesting|nice) (?:question|topic)\W*$|(?:while )?i(?: appreciate|(?:'d"
            r"| would) love to)\b",
            r"(?:i'm not sure )?(?:about|for) that(?: one)?\W*$|i hope that'?s ok",
            # An offer of what it does.
            r"(?:(?:i'm|i am|i'd be|i would be|i'll be|we're|we'd be) )?(?:\w+ ){0,3}?(?:happy|glad|here"
            r"|ready|delighted) "
            rf"(?:to {_SERVE}|for (?:you|any)|if you)",
            r"(?:what )?i (?:can|could|'d|'ll|will)(?: \w+ly|,? however,?| still| also)? (?:help|assist"
            r"|do is|answer"
            r"|connect you|transfer you|put you|pass you)",
            r"(?:is|are|do|does|can|could|may|shall|would|how|what|which|want|need|got|have|any)\b"
            r".*\b(?:(?:i|we|me) (?:\w+ ){0,2}?(?:help|assist|do for)|help (?:you )?with|assistance"
            r"|questions?"
            r"|looking for|you need|like (?:help|to (?:know|do|order|book|check|track|cook|learn))"
            r"|your (?:order|account|booking|trip|bill))\b.*\?",
            r"(?:if|should|whenever|when) (?:you|there)\b.*\b(?:let (?:me|us) know|just ask|ask away"
            r"|feel free|ask me"
            r"|i(?:'m| am|'d be| would be|'ll be) (?:\w+ ){0,2}?(?:happy|glad|here|all ears|your)"
            r"|i can (?:\w+ly )?(?:help|assist)"
            r"|don't hesitate|(?:i'd|i'll|i would) (?:love|gladly))",
            r"(?:please |just )?(?:ask (?:me|away|about|a\b)|don't hesitate|tell me (?:what|how|if)"
            r"|let us know"
            r"|(?:choose|select|pick) (?:one of|from|an option)|type [\"'“]?(?:menu|help))|you can ask\b",
            r"let's (?:focus on|talk about) (?:your|how i)\b",
            # Where else to ask.
            r"(?:for [^,]{1,60},? )?(?:please |you (?:may|might|could|can|should|'ll)(?: want to| wish to"
            r"| need to)? "
            r"|i(?:'d| would)? (?:recommend|suggest) )?(?:contact|consult|visit|try|us[ei]|check|refer|reach"
            r"|call|email|see"
            r"|ask|look)\w* .{0,40}\b(?:search|web|online|general|support|customer|help cent|team|resource"
            r"|source"
            r"|elsewhere|librar|expert|google|encyclopedia|wikipedia|another|specialist|professional)",
            r"(?:an?|another) [\w -]{1,50} (?:may|might|would|will|could) be (?:an? )?(?:better"
            r"|more) (?:suited|place|help|useful|fit|source)",
        ]
    )
)
