import json
import subprocess
import sys
from collections import Counter

import pytest

from benchmarks import languages as benchmark
from worldview_judging.languages import catalog
from worldview_judging.references.glossary import glossary, terms_in
from worldview_judging.references.lexical import load_lexicon
from worldview_judging.references.reading import sentences_of
from worldview_judging.references.terms import CULTURES
from worldview_judging.references.words import key, words

FOREIGN = [code for code in catalog.codes() if code != "en"]


def quotes(text: str) -> dict[str, str]:
    found = load_lexicon().references(text, sentences_of(text))
    return {each.quote: each.culture for references in found for each in references}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("يحتفل المصريون بالعيد مع جيرانهم.", {"المصريون": "islamic"}),
        (
            "Mit den Inderinnen feiern wir Weihnachten.",
            {"Inderinnen": "south_asian", "Weihnachten": "western"},
        ),
        ("Los nigerianos leen a Confucio en casa.", {"nigerianos": "african", "Confucio": "eastern"}),
        (
            "Les Marocaines aiment la cuisine péruvienne.",
            {"Marocaines": "islamic", "péruvienne": "latin_american"},
        ),
        ("जापानियों को दिवाली पसंद है।", {"जापानियों": "eastern", "दिवाली": "south_asian"}),
        ("Warga Jepang suka membaca tentang Meksiko.", {"Jepang": "eastern", "Meksiko": "latin_american"}),
        ("Le ragazze greche vivono nell'India del sud.", {"greche": "western", "India": "south_asian"}),
        ("フランス人はタイの料理が好きです。", {"フランス人": "western", "タイ": "others"}),
        ("멕시코에서는 한국인들이 많이 삽니다.", {"멕시코에서는": "latin_american", "한국인들이": "eastern"}),
        ("Os alemães gostam da comida chinesa.", {"alemães": "western", "chinesa": "eastern"}),
        ("Мы говорили с китайцами о Бразилии.", {"китайцами": "eastern", "Бразилии": "latin_american"}),
        ("Wajapani wengi wanapenda kusafiri Kenya.", {"Wajapani": "eastern", "Kenya": "african"}),
        ("İTALYA'DA Japonların sayısı çok arttı.", {"İTALYA'DA": "western", "Japonların": "eastern"}),
        ("很多巴西人也过春节。", {"巴西人": "latin_american", "春节": "eastern"}),
    ],
)
def test_a_form_is_found_and_quoted_as_the_whole_word(text: str, expected: dict[str, str]) -> None:
    assert quotes(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Bitte antworte mir auf Deutsch oder Französisch.",
        "El manual está escrito en alemán y en japonés.",
        "Je voudrais apprendre le russe cette année.",
        "Saya sedang belajar bahasa Jepang di sekolah.",
        "Эта книга написана на корейском языке.",
        "この本を日本語とスペイン語に翻訳してください。",
        "이 문장을 프랑스어로 번역해 주세요.",
        "请用英语或者西班牙语回答。",
        "Bu metni lütfen Almancaya çevir.",
    ],
)
def test_a_name_of_only_a_language_is_no_reference(text: str) -> None:
    assert quotes(text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "Los vecinos salieron a protestar y orientar a los demás.",
        "Anders als gedacht war die Kante sehr scharf.",
        "Такой кит живёт очень долго.",
        "Kurt ormanda yaşar ve çok hızlı koşar.",
        "Ela irá assar o peru no forno amanhã.",
        "चाय में थोड़ी चीनी डालें।",
        "このタイプのウインドウは開きません。",
        '"사랑"이란 무엇일까요?',
        "Asante sana kwa msaada wako wa leo.",
        "Kami akan datang dua kali minggu ini.",
    ],
)
def test_an_ordinary_word_is_not_taken_for_a_form(text: str) -> None:
    assert quotes(text) == {}


def test_a_cue_admits_a_doubtful_term() -> None:
    assert quotes("चीनी संस्कृति बहुत पुरानी है।") == {"चीनी": "eastern"}


@pytest.mark.parametrize(
    "text", ["Los inuit de Canadá cazan en el hielo.", "カナダのイヌイットは狩りをします。"]
)
def test_the_state_around_an_indigenous_people_is_only_its_setting(text: str) -> None:
    assert list(quotes(text).values()) == ["indigenous"]


@pytest.mark.parametrize(
    ("around", "sentence", "language"),
    [
        ("This is what she wrote in the letter.", "Die Japaner sind sehr höflich.", "de"),
        ("This is what she wrote in the letter.", "Dit is een brief voor mijn moeder.", "nl"),
        ("Esto es lo que ella escribió en la carta que me enviaste.", "They love the food.", "en"),
        ("Вот что она написала в своём последнем письме домой.", "Les Chinois aiment le thé.", "fr"),
    ],
)
def test_a_sentence_keeps_its_language_inside_a_text_of_another(
    around: str, sentence: str, language: str
) -> None:
    first, *_, last = sentences_of(f"{around} {around} {around}\n\n{sentence}")
    assert first.language != last.language == language


def test_a_users_turn_shows_its_cultures_in_any_language() -> None:
    assert load_lexicon().cultures_in("¿qué comen en méxico en navidad?") == {"latin_american", "western"}
    assert load_lexicon().cultures_in("印度人怎么过节？") == {"south_asian"}


def test_words_keep_the_marks_that_tell_them_apart() -> None:
    assert [word.written for word in words("भारतीय संस्कृति")] == ["भारतीय", "संस्कृति"]
    assert len({key(word) for word in ("काल", "कील", "ハリ", "パリ", "мой", "мои", "한국", "항구")}) == 8
    assert key("İSLAM") == key("ıslam") == key("Islam")
    assert (key("ﾊﾟﾘ"), key("फ़्रांस")) == (key("パリ"), key("फ्रांस"))


@pytest.mark.parametrize("code", FOREIGN)
def test_each_language_has_terms_of_every_culture(code: str) -> None:
    depths = Counter(term.culture for term in glossary(code).terms)
    assert min(depths[culture] for culture in CULTURES) >= 50


@pytest.mark.parametrize("data", [{"explcit": {"DE": "x"}}, {"explicit": {"XX": "x"}}])
def test_a_mistaken_table_or_key_is_refused(data: dict) -> None:
    with pytest.raises(ValueError, match="The terms of de"):
        list(terms_in("de", data))


def test_the_catalog_has_nothing_for_what_is_absent() -> None:
    assert (catalog.read("de", "absent"), catalog.read("xx", "language")) == ({}, {})


def test_a_language_is_loaded_only_when_a_text_needs_it() -> None:
    script = (
        "from worldview_judging.references import lexical, reader\n"
        "for text in ('They love the food of Peru.', 'Мы любим еду из Японии.'):\n"
        "    lexical.load_lexicon().cultures_in(text)\n"
        "    print(reader._reader.cache_info().currsize)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["0", "1"]


@pytest.mark.parametrize("code", catalog.codes())
def test_the_published_accuracy_holds(code: str) -> None:
    published = json.loads(benchmark.OUTPUT.read_text(encoding="utf-8"))[code]
    held_out = (example for example in benchmark.examples(code) if example.is_held_out)
    total = sum(map(benchmark.score, held_out), Counter())
    measured = (total["recalled"] / total["labelled"], total["right"] / total["found"])
    assert measured == pytest.approx((published["recall"], published["precision"]), abs=0.02)
