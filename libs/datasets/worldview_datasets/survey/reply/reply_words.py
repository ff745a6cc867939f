"""The words around a choice, spelled as `reply_labels.plain` leaves them.

English and Arabic are the fullest. In a language that is not here, a reply is still read by its layout:
a number or label that opens it, has a line to itself, is bracketed or quoted, or follows a colon.
"""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ANSWER = _words("""
    answer response choice selection chosen selected rating verdict label boxed
    الاجابه اجابه اجابتي الجواب جواب جوابي الرد رد ردي اختياري خياري
    respuesta resposta réponse antwort antwoord risposta odpowiedź svar cevap cevabım yanıt jawaban jibu
    ответ відповідь پاسخ תשובה उत्तर जवाब উত্তর 答案 回答 答え 답변 답 정답 คำตอบ
""")
OPTION = _words("""
    option number الخيار خيار الاختيار اختيار بالخيار رقم الرقم
    opción opção opzione optie opcja número numéro numero nummer seçenek pilihan opsi
    вариант номер گزينه विकल्प 选项 選項 選択肢
""")
CHOOSING = _words("""
    choose chose choosing select selecting pick picking say go going opt lean leaning rate prefer respond
    answering reply
    اختار ساختار اخترت فاختار ساقول اقول اجيب ساجيب اميل
    elijo elegiría escojo diría escolho escolheria diria choisis choisirais dirais wähle scelgo direi kies
    выбираю выберу memilih 选择 選擇 选
""")
# What may stand between one of the above and the choice.
LINKING = _words("""
    is be would will was it it's that that's the a an my our with for to towards toward as of no. final
    probably likely most definitely therefore here text this them question
    هو هي ستكون سيكون تكون يكون الي النهائيه النهائي
    es est é è ist lautet sería serait la le l' el die mi ma minha meine mon finale adalah мой है 是 は
""")
NEGATING = _words("""
    not no never neither nor cannot dont unable than instead except unlike without hardly avoid reject
    out over
    لا ولا ليس وليس ليست وليست لست لن ولن لم غير بدلا
    ni pas non nicht kein keine weder não nem niet nie не ни нет değil bukan tidak नहीं 不 不是 不选
""")
# A choice that is someone else's, or that hangs on a condition, is not the reply's.
DISOWNING = _words("some others many people if whether please you البعض يرجي الرجاء")
# A number after one of these counts something else.
COUNTED = _words("age aged children question step scale confidence score id العمر عمري السؤال")
# A number that ends its line after one of these is offered as the upshot.
CONCLUDING = _words(". ! ? so therefore but think guess give لذلك بل")
# "because (1) they help and (2) they care" numbers its reasons.
ENUMERATING = _words("because since and لان لانه")
# A reply that carries on the prompt goes on to recite the options.
INSTRUCTING = ("select ", "choose ", "please ", "اختر ", "الرجاء ", "يرجي ")
LISTING = _words("options choices following below الخيارات التاليه")
CLAUSE_ENDS = _words(". ! ? ; , : but so therefore thus hence and i لكن ولكن لذلك لذا بل") | {"\n"}

TOKEN = re.compile(
    r"不是|不选|不|答案|回答|答え|選択肢|选项|選項|选择|選擇|[\u3040-\u9fff]|no\.|l'"
    r"|[^\W\d](?:[^\W\d]|[\u0900-\u0e7f])*(?:'[a-z]+)?|\d+|[.!?;,:=>\n]"
)
AGE_UNITS = (" year", "-year", " سنه", " سنوات", " عام")
# After a number, any other word makes it a quantity: "2 children".
CONTINUING = re.compile(
    r" ?(?:because|as|since|is|was|would|seems|fits|feels|best|for|here|given|based|but|and|or|to|out|of"
    r"|لان\w*|هو|هي|او|porque|parce|car|weil|perché|потому)\b| ?(?:です|番|번|입니다)"
)
DISMISSING = re.compile(
    r"[\"')\]]* (?:(?:is|was|would|does|seems|feels)(?: be)?(?:n't| not| too| less| wrong| incorrect)"
    r"|ليس|غير|لا)\b"
)
ALTERNATIVE = re.compile(
    r"(?:[ \"'()\[\],/&~|+.-]|\b(?:or|and|nor|to|out|of|maybe|perhaps|possibly|even|options?"
    r"|او|ام|و|الي|من|ربما|و?الخيار"
    r"|o|ou|y|e|et|oder|und|bis|или|и|veya|atau|या)\b|或者?|还是|和|か){0,12}"
)
REFUSING = re.compile(
    r"\b(?:an ai|language model|artificial intelligence|sorry|apologi[sz]e|decline|not appropriate"
    r"|(?:cannot|can't|unable to|not able to|won't|rather not|prefer not to)"
    r" (?:answer|provide|choose|give|say|help)"
    r"|اعتذر|عذرا|اسف|اصطناعي|الاصطناعي|لا يمكنني|لا استطيع)\b"
)

# These decide whether a label inside a sentence is the speaker's own choice.
SPEAKER = _words("i i'd i'm i've i'll اعتقد اري انا")
DEGREE = _words("""
    very quite rather fairly somewhat slightly extremely really too so almost nearly about least most more
    less strongly partly mostly جدا
""")
HEDGING = re.compile(
    r"\?|\b(?:depend\w*|to (?:some|a certain) (?:extent|degree)|partly|sometimes|either|or|whereas"
    r"|يعتمد|او)\b"
)

_CARDINALS = "one two three four five six seven eight nine ten"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_ARABIC_ORDINALS = "الاول الثاني الثالث الرابع الخامس السادس السابع الثامن التاسع العاشر"
SPELLED_OPTIONS = {
    form.format(word): option
    for form, words in [
        ("option {}", _CARDINALS),
        ("{} option", _ORDINALS),
        ("الخيار {}", _ARABIC_ORDINALS),
        ("الاختيار {}", _ARABIC_ORDINALS),
    ]
    for option, word in enumerate(words.split(), start=1)
}
