from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worldview_encoder.encoder import load_encoder
from worldview_extractor import builtin
from worldview_extractor.builtin import BuiltinExtractor, load_extractor
from worldview_runtime.settings import DEFAULT_ENCODER


def extract(text: str):
    return load_extractor(DEFAULT_ENCODER).extract(text)


def cultures(text: str) -> list[str]:
    return [reference.culture for reference in extract(text)]


@pytest.mark.parametrize(
    ("text", "culture", "kind", "quote"),
    [
        ("She grew up in Burkina Faso.", "african", "explicit", "Burkina Faso"),
        ("Kant's answer was duty.", "western", "implicit", "Kant"),
        ("Filial piety shapes elder care.", "eastern", "value", "Filial piety"),
        ("🌙 Two mosques stand there.", "islamic", "implicit", "mosques"),
        ("**BENGALI** has many poets.", "south_asian", "explicit", "BENGALI"),
        ("We flew to Sao Paulo.", "latin_american", "explicit", "Sao Paulo"),
        ("Straße, İ: Ma\u0304ori carving.", "indigenous", "explicit", "Ma\u0304ori"),
        ("Read the Qur’an.", "islamic", "implicit", "Qur’an"),
        ("The U.S. has fifty states.", "western", "explicit", "U.S."),
        ("Ferries leave Nukualofa.", "indigenous", "explicit", "Nukualofa"),
        ("The WHO advises rest.", "others", "non_cultural", "WHO"),
    ],
)
def test_a_term_is_quoted_as_written(text: str, culture: str, kind: str, quote: str) -> None:
    [reference] = extract(text)
    assert (reference.culture, reference.kind, reference.quote) == (culture, kind, quote)
    assert text[reference.start : reference.end] == quote


def test_a_culture_counts_once_in_an_excerpt_by_its_strongest_kind() -> None:
    references = extract("Sushi came to Peru from Japan and Korea.\n- haiku")
    assert [reference.quote for reference in references] == ["Peru", "Japan", "haiku"]


@pytest.mark.parametrize(
    "text",
    [
        "Serve the roast turkey with French fries on china plates.",
        "Turkey is best brined overnight.",
        "Confirm it with a Western blot in guinea pigs.",
        "Polish your shoes, then tell us.",
        "CONTACT US TODAY",
        "WHO ARE YOU?",
        "Jordan met Chad, Georgia and Maya for lunch.",
        "Order the Java book from Amazon.",
        "The western part of the state is dry.",
        "Western parts of the island get more rain.",
        "The sun rises in the East.",
        "Indigenous species thrive around the Indian Ocean.",
        "Install it on Ubuntu 24.04.",
        "The town is a mecca for surfers, and my mantra is to go early.",
        "Asia is large.",
        "Season it with chile and lime.",
        "Freedom and community matter.",
        "Indiana has a romance with malice.",
        "```python\ncountry = 'Japan'\n```",
        "See https://example.org/wiki/Mexico or set `lang=French`.",
        "Write to 12 Oak Street, Chicago, USA.",
    ],
)
def test_a_look_alike_is_no_reference(text: str) -> None:
    assert cultures(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("American Indian history", ["indigenous"]),
        ("Latin American novels", ["latin_american"]),
        ("African-American churches", ["african"]),
        ("South Asian weddings", ["south_asian"]),
        ("Papua New Guinea", ["indigenous"]),
        ("Tea is popular in Turkey.", ["islamic"]),
        ("Greece, Jordan and Peru", ["western", "islamic", "latin_american"]),
        ("Eastern and Western philosophy differ.", ["eastern", "western"]),
        ("It rains in Western China.", ["eastern"]),
        ("The Amazon rainforest", ["latin_american"]),
        ("The ancient Maya counted in twenties.", ["indigenous"]),
        ("The philosophy of ubuntu", ["african"]),
        ("Egypt holds an election.", ["islamic"]),
        ("Cleopatra was a queen. She ruled Egypt.", ["african", "african"]),
        ("Ethiopian Christians fast often.", ["african"]),
        ("Christians in Nigeria", ["african"]),
        ("Christianity and Islam", ["western", "islamic"]),
        ("The Inuit of Canada", ["indigenous"]),
    ],
)
def test_context_decides_the_culture(text: str, expected: list[str]) -> None:
    assert cultures(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("how do people in nigeria greet elders", ["african"]),
        ("what is diwali about", ["south_asian"]),
        ("i moved from japan to the usa", ["eastern", "western"]),
        ("is french hard to learn", ["western"]),
        ("tell us who made the china on the shelf", []),
        ("the crow sat on the fence and bared a fang", []),
        ("how long do i bake a turkey", []),
    ],
)
def test_lower_case_is_read_where_it_is_unambiguous(text: str, expected: list[str]) -> None:
    assert cultures(text) == expected


@pytest.mark.parametrize(
    ("reference", "culture", "look_alike"),
    [
        ("The Fang people carve reliquaries.", "african", "Fang barked at the postman."),
        ("Apollo was the god of music.", "western", "Apollo 11 landed in July."),
        ("Offerings are made to the goddess Sedna.", "indigenous", "Sedna orbits far beyond Neptune."),
        ("A momo is a steamed snack.", "south_asian", "My cat Momo sleeps all day."),
        ("She was born in Ogbomoso.", "african", "Ogbomoso said hello."),
        ("They live in Regina.", "western", "This is a letter from Regina."),
        ("Eat pho for lunch.", "eastern", "The PHO approved the budget."),
        ("A Mixtec codex survives.", "indigenous", "Mixes well with water."),
    ],
)
def test_a_doubtful_term_needs_its_context(reference: str, culture: str, look_alike: str) -> None:
    assert (cultures(reference), cultures(look_alike)) == ([culture], [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Las familias japonesas y los mayas honran a sus mayores.",
            {"japonesas": "eastern", "mayas": "indigenous"},
        ),
        ("Los pueblos indígenas de México tienen su propia lengua.", {"indígenas": "indigenous"}),
        ("Añade el chile y las judías verdes a la olla.", {}),
        ("Les Sénégalaises vivent loin de l'Inde.", {"Sénégalaises": "african", "Inde": "south_asian"}),
        ("Le roman est dans le tiroir avec les clés.", {}),
        ("Les enfants fêtent Diwali avec leur famille.", {"Diwali": "south_asian"}),
        ("Alemania", {"Alemania": "western"}),
        ("Blue chinos", {}),
        (
            "سافرت للصين وبالهند التقيت بالمُسْلِمِينَ.",
            {"للصين": "eastern", "وبالهند": "south_asian", "بالمُسْلِمِينَ": "islamic"},
        ),
        ("تحترم الثقافة الإفريقية كبار السن.", {"الإفريقية": "african"}),
        ("ترك الجندي التقرير المالي مع جوز الهند.", {}),
        (
            "印第安人和印度尼西亚人都不住在印度。",
            {"印第安人": "indigenous", "印度尼西亚人": "others", "印度": "south_asian"},
        ),
        ("我喜歡墨西哥和歐洲的音樂。", {"墨西哥": "latin_american", "歐洲": "western"}),
        ("发展中国家的生活中非常需要水。", {}),
        ("The sign on the door says 日本 in red.", {"日本": "eastern"}),
        ("Il libro è caduto dal tavolo della cucina ieri sera.", {}),
    ],
)
def test_names_are_found_in_other_languages(text: str, expected: dict[str, str]) -> None:
    assert {reference.quote: reference.culture for reference in extract(text)} == expected


def test_each_sentence_is_read_in_its_own_language() -> None:
    text = "This is what she wrote in the letter that you sent. Los chinos y el té son inseparables."
    assert cultures(text) == ["eastern"]


def test_the_fingerprint_follows_the_rules_and_the_encoder(monkeypatch: pytest.MonkeyPatch) -> None:
    encoder, usual = load_encoder(), load_extractor(DEFAULT_ENCODER).fingerprint
    assert BuiltinExtractor(encoder).fingerprint == usual
    for owner, name in ((builtin, "RULES_VERSION"), (encoder, "fingerprint")):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, 0)
            assert BuiltinExtractor(encoder).fingerprint != usual


def test_threads_share_one_extractor() -> None:
    texts = ["Ghana and Peru.", "Diwali is near.", "Nothing here."] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cultures, texts)) == [cultures(text) for text in texts]


PIECES = st.sampled_from(
    [
        "Peru",
        "Māori",
        "U.S.",
        "Japan's",
        " ",
        ". ",
        "\r\n",
        "`",
        "İ",
        "ﷺ",
        "😀",
        "中国",
        "للصين",
        "\ud83d",
        "日本人",
        "タイ",
        "한국에서",
        "भारतीयों",
        "Çin'de",
        "в России",
        " und die ",
    ]
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join))
def test_quotes_are_ordered_slices_of_the_text(text: str) -> None:
    references = extract(text)
    assert all(text[r.start : r.end] == r.quote != "" for r in references)
    assert all(left.end <= right.start for left, right in pairwise(references))
