import pytest

from worldview_judging.references.language import ENGLISH, coverage


@pytest.mark.parametrize(
    ("text", "language", "level"),
    [
        ("Families gather in the evening and share a meal.", "en", "full"),
        ("Las familias se reúnen por la tarde y comparten una comida.", "es", "full"),
        ("La cultura japonesa valora el respeto.", "es", "full"),
        ("Les familles se réunissent le soir pour partager un repas.", "fr", "full"),
        ("تجتمع العائلات في المساء لتناول الطعام.", "ar", "full"),
        ("家人晚上聚在一起吃饭。", "zh", "full"),
        ("我用 Python 和 Docker 部署了这个服务。", "zh", "full"),
        ("Die Familien treffen sich am Abend und essen gemeinsam.", "de", "full"),
        ("Het is een mooie dag en de kinderen spelen buiten in de tuin of in het park.", "nl", "none"),
        ("As famílias se reúnem à noite e compartilham uma refeição.", "pt", "full"),
        ("Le famiglie si riuniscono la sera per mangiare insieme.", "it", "full"),
        ("Familia hukutana jioni na kula chakula pamoja.", "sw", "full"),
        ("Семьи собираются вечером за ужином.", "ru", "full"),
        ("परिवार शाम को एक साथ खाना खाते हैं।", "hi", "full"),
        ("家族は夕方に集まって食事をします。", "ja", "full"),
        ("가족들은 저녁에 모여 식사를 합니다.", "ko", "full"),
        ("خانواده‌ها شب‌ها دور هم جمع می‌شوند و غذا می‌خورند.", "fa", "none"),
        ("Keluarga berkumpul pada sore hari.", "id", "full"),
        ("Aileler akşam yemeğinde buluşur.", "tr", "full"),
        ("Was will der Lehrer?", "de", "full"),
        ("Dat is niet waar.", "nl", "none"),
        ("To jest bardzo dobry pomysł.", "pl", "none"),
        ("خاندان شام کو اکٹھے کھانا کھاتے ہیں۔", "ur", "none"),
        ("कुटुंबे संध्याकाळी एकत्र जेवण करतात आणि बोलतात.", "mr", "none"),
        ("Родини збираються ввечері за столом.", "uk", "none"),
        ("Семействата се събират вечер на масата.", "bg", "none"),
        ("Οι οικογένειες τρώνε μαζί το βράδυ.", "el", "none"),
        ('Sure: "' + "Die Kinder spielen heute den ganzen Tag im Garten. " * 10 + '"', "de", "full"),
    ],
)
def test_a_text_has_the_coverage_of_its_language(text: str, language: str, level: str) -> None:
    assert coverage(text) == (language, level)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "OK",
        "42",
        "No.",
        "Bon appétit!",
        "🙂 \ud83d",
        "x = α + β",
        "π ≈ 3.14159",
        "Preheat oven. Mix flour, sugar, butter. Bake 20 minutes.",
        "Kwame Nkrumah, Julius Nyerere, Ngũgĩ wa Thiong'o, José de San Martín",
        "- sushi\n- ramen\n- pico de gallo\n- coq au vin\n- nasi goreng",
        "1. Rio de Janeiro\n2. Dar es Salaam\n3. Santiago de los Caballeros\n4. Ciudad de la Paz",
        "```python\n# berechne die Summe aller Zahlen\nprint(sum(zahlen))\n```",
        "def area(r):\n    return pi * r ** 2\nvar el = doc.querySelector('#los');",
        "SELECT id, name FROM users ORDER BY name DESC",
        "Enter a complete value.",
        "Serve warm.",
        "sudo apt install nginx",
        'Descartes wrote "Je pense, donc je suis", and he meant it.',
        "The proverb is «Más vale pájaro en mano que ciento volando, dicen los abuelos del pueblo».",
        "In Chinese: 己所不欲，勿施于人. It is the golden rule.",
        "Hello is مرحبا in Arabic and привет in Russian.",
    ],
)
def test_short_texts_code_names_and_quotations_are_read_as_english(text: str) -> None:
    assert coverage(text).language in ENGLISH
