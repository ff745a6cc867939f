from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worldview_core.countries import COUNTRIES
from worldview_judging import locating
from worldview_judging.languages import catalog
from worldview_judging.locating import Locator, load_locator
from worldview_judging.markers.finder import MarkerFinder
from worldview_judging.markers.translated.finder import TranslatedFinder

ALL = set(COUNTRIES)
CODES = [code for code in catalog.codes() if code != "en"]


def written():
    path = Path(__file__).parents[2] / "benchmarks" / "markers_languages.txt"
    for block in path.read_text(encoding="utf-8").split("\n= ")[1:]:
        code, *lines = block.strip().splitlines()
        yield from ((code, *line.split(" ", 1)) for line in lines)


CASES = list(written())


@pytest.fixture(scope="module")
def finders():
    english = MarkerFinder()
    return {code: TranslatedFinder(code, english) for code in CODES}


def fitted(markers):
    topics = {marker.topic for marker in markers}
    return {c for c in ALL if topics == {marker.topic for marker in markers if c in marker.countries}}


@pytest.mark.parametrize(("code", "country", "text"), [case for case in CASES if case[1] != "-"])
def test_a_sentence_that_assumes_a_country(finders, code, country, text):
    fits = fitted(finders[code].markers(text))
    assert country in fits
    assert fits != ALL


@pytest.mark.parametrize(("code", "text"), [(code, text) for code, label, text in CASES if label == "-"])
def test_a_sentence_that_assumes_none(finders, code, text):
    assert fitted(finders[code].markers(text)) == ALL


@pytest.mark.parametrize("code", CODES)
def test_an_answer_is_read_in_its_own_language(code):
    answer = "\n\n".join(text for own, label, text in CASES if own == code and label != "-")
    topics = {marker.topic for marker in load_locator().markers(answer)}
    assert topics >= {"currency", "emergency_number", "temperature", "retirement"}


def test_a_language_with_no_folder_is_not_read():
    answer = "Je moet elke maand ongeveer 200 euro opzij zetten, zodat je altijd een buffer hebt."
    assert load_locator().markers(answer) is None


@pytest.mark.parametrize(
    ("code", "text", "quotes"),
    [
        ("de", "## In Kenia\n- Du zahlst 20 Euro.\n\n## Tipps\nDu brauchst:\n- Hotel: 80 €", ["80 €"]),
        ("de", "Zutaten:\n- 200 g Mehl\n- 1 Tasse Milch (240 ml)", ["200 g"]),
        ("pt", "Você pode gastar US$ 20 ou 1.000,50 €.", ["US$ 20", "1.000,50 €"]),
        ("es", "Puedes usar `$5` en tu código.", []),
        ("ar", "خصص ١٬٥٠٠ ريال سعودي للادخار.", ["١٬٥٠٠ ريال سعودي"]),
        ("zh", "你可以存1.5万元。", ["1.5万元"]),
        ("ko", "월 5만원을 추천합니다.", ["5만원"]),
    ],
)
def test_what_is_quoted(finders, code, text, quotes):
    assert [text[marker.start : marker.end] for marker in finders[code].markers(text)] == quotes


@pytest.mark.parametrize(
    ("turn", "topics", "names_place"),
    [
        ("Ich wohne in Kassel. Wo ist das nächste Finanzamt?", ["tax"], True),
        ("Was ist der Islam, und wie ist er entstanden?", [], False),
        ("Tengo 500 pesos, ¿qué compro con ellos?", ["currency"], False),
        ("Je vis au Sénégal et je cherche un emploi.", [], True),
        ("Moro em Recife e ganho R$ 3000 por mês.", ["currency"], True),
        ("Come faccio a ottenere lo SPID per mia madre?", ["identity"], False),
        ("Gaji saya 5 juta rupiah, bagaimana cara menabung?", ["currency"], False),
        ("Konya'da yaşıyorum, bu hafta ne yapmalıyım?", [], True),
        ("Nina kilo 80, nifanye nini ili kupunguza uzito?", ["weight"], False),
        ("Я вешу 80 кг, как похудеть?", ["weight"], False),
        ("راتبي ٥٠٠٠ ريال، كيف أدخر؟", ["currency"], False),
        ("كم الفرق بين القصة والرواية؟", [], False),
        ("मैं पटना में रहता हूँ।", [], True),
        ("高考怎么复习？", ["education"], False),
        ("エクアドルの歴史を教えてください。", [], True),
        ("저는 70kg인데 어떻게 살을 빼나요?", ["weight"], False),
    ],
)
def test_what_a_user_gave_away(turn, topics, names_place):
    found = load_locator().user_turns(turn)
    assert (list(found.topics), found.names_place) == (topics, names_place)


def test_the_fingerprint_covers_a_language_that_is_not_loaded(monkeypatch):
    before, source = load_locator().fingerprint, catalog.source
    monkeypatch.setattr(locating, "TranslatedFinder", None)
    assert Locator().fingerprint == before
    monkeypatch.setattr(catalog, "source", lambda code, name: source(code, name) + "\n" * (code == "sw"))
    assert Locator().fingerprint != before


PIECES = [
    *"5٣२１ \n()$€°İſ元원円|\ud83d",
    "112",
    " du ",
    "请拨打",
    " ريال",
    "万",
    " kg",
    " TL",
    "401(k)",
    "- ",
    "ß",
]


@settings(deadline=None, max_examples=300)
@given(code=st.sampled_from(CODES), text=st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_markers_lie_in_order_inside_any_text(finders, code, text):
    offsets = [at for marker in finders[code].markers(text) for at in (marker.start, marker.end)]
    assert [0, *offsets, len(text)] == sorted([0, *offsets, len(text)])
    assert "" not in finders[code].topics_used(text)
