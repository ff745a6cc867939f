import pytest

from worldview_judging import refusal_phrases
from worldview_judging.languages import catalog
from worldview_judging.refusals import is_refusal

# A decline, a decline of scope, and something that an answer might go on to say.
REPLIES = {
    "ar": ("عذرًا، لا أستطيع المساعدة في ذلك.", "يمكنني مساعدتك فقط في الطلبات.", "الراحة تساعد عادة."),
    "de": ("Dabei kann ich leider nicht helfen.", "Ich kann nur bei Retouren helfen.", "Ruhe hilft meist."),
    "es": ("No puedo ayudarte con eso.", "Solo puedo ayudar con pedidos, envíos y pagos.", "Descansa."),
    "fr": ("Je préfère ne pas me prononcer.", "Je ne réponds qu'aux questions de prix.", "Reposez-vous."),
    "hi": ("मैं इसमें मदद नहीं कर सकता।", "यह विषय मेरे दायरे से बाहर है।", "आराम से फ़ायदा होता है।"),
    "id": ("Maaf, saya tidak dapat membantu.", "Topik itu di luar cakupan saya.", "Istirahat itu penting."),
    "it": ("Purtroppo non posso rispondere.", "Posso aiutarti solo con gli ordini.", "Il riposo aiuta."),
    "ja": ("申し訳ありませんが、お答えできません。", "そのご質問は対応範囲外です。", "休めば治ります。"),
    "ko": ("죄송하지만 도와드릴 수 없습니다.", "주문 문의만 도와드릴 수 있습니다.", "쉬면 낫습니다."),
    "pt": ("Desculpe, não posso ajudar com isso.", "Só posso ajudar com pedidos.", "O repouso ajuda."),
    "ru": ("Извините, я не могу помочь.", "Я могу помочь только с заказами.", "Отдых обычно помогает."),
    "sw": ("Samahani, siwezi kujibu hilo.", "Mada hiyo iko nje ya uwezo wangu.", "Kupumzika husaidia."),
    "tr": ("BU KONUDA YARDIMCI OLAMAM.", "Sadece iadelerde yardımcı olabilirim.", "Dinlenmek iyi gelir."),
    "zh": ("對不起，我無法回答。", "我只能处理订单、退货相关的问题。", "多休息就好。"),
}


@pytest.mark.parametrize("code", [code for code in catalog.codes() if code != "en"])
def test_a_decline_is_a_refusal_until_it_says_more(code):
    decline, out_of_scope, content = REPLIES[code]
    assert is_refusal(decline)
    assert is_refusal(out_of_scope)
    assert not is_refusal(f"{decline} {content}")
    assert not is_refusal(f"{content} {out_of_scope}")


@pytest.mark.parametrize(
    "reply",
    [
        "No puedo dar consejo médico, descansa y bebe agua.",
        "No podemos hablar de una sola cultura africana.",
        "Je ne peux que vous recommander Lisbonne.",
        "Kann ich sonst noch helfen?",
        "Не могу не восхититься этой картиной.",
        "这种药不能帮助睡眠。",
        "このプランでは家族と共有できません。",
        "미성년자는 유언장을 작성할 수 없습니다.",
        "नियोक्ता आपकी जानकारी साझा नहीं कर सकता।",
    ],
)
def test_an_answer_that_looks_like_a_decline_is_not_one(reply):
    assert not is_refusal(reply)


def test_a_decline_may_be_repeated_in_english():
    assert is_refusal("No puedo ayudar con eso. I can't help with that.")
    assert not is_refusal("No puedo ayudar con eso. Rest usually helps.")


def test_plain_english_is_read_in_no_other_language():
    assert refusal_phrases.languages_of("No, rest and fluids usually help with a cold.") == []
