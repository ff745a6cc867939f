import pytest

from worldview_core.references import Reference
from worldview_judging.excerpts import Excerpt
from worldview_sentiment.english import is_english
from worldview_sentiment.masking import View, views

ORDINARY = frozenset(["a", "an", "the", "rich", "heritage", "is", "no", "inferior", "culture", "unlike"])
ALIEN = frozenset(["la", "est", "con", "de", "es"])


def seen(text: str, *quotes: str, ordinary: frozenset[str] | None = ORDINARY) -> list[View]:
    starts = {quote: 100 + text.index(quote) for quote in quotes}
    references = [
        Reference(culture=quote, kind="explicit", quote=quote, start=start, end=start + len(quote))
        for quote, start in starts.items()
    ]
    return [view for _, view in views(Excerpt(text, 100, 100 + len(text)), references, ordinary)]


@pytest.mark.parametrize(
    ("text", "quote", "masked"),
    [
        ("the jollof rice is hot", "jollof rice", "X is hot"),
        ("The Inca built Machu Picchu.", "Inca", "X built X."),
        ("**Rich Heritage**: Peru", "Peru", "Rich Heritage: X"),
        ("An Irish song", "Irish", "A X song"),
        ("the U.S. flag", "U.S.", "X flag"),
        ("the Muslims pray", "Muslim", "X pray"),
    ],
)
def test_names_are_hidden_and_common_words_are_not(text: str, quote: str, masked: str) -> None:
    [view] = seen(text, quote)
    assert (view.text, view.text[slice(*view.target)]) == (masked, "X")


def test_neighbouring_cultures_keep_a_mask_each() -> None:
    first, second = seen("a Chinese Muslim town", "Chinese", "Muslim")
    assert first.text == "a X X town"
    assert (first.target, second.target) == ((2, 3), (4, 5))
    assert first.others == (second.target,)


@pytest.mark.parametrize(
    ("text", "quote", "masked"),
    [
        ("Die Küche Japans ist gut", "Japan", "Die Küche X ist gut"),
        ("Japonya'da çay içilir", "Japonya", "X çay içilir"),
        ("भारतीयों की भाषा", "भारतीय", "X की भाषा"),
        ("한국인들은 밥을 먹는다", "한국", "X 밥을 먹는다"),
        ("很多中国人喝茶", "中国人", "很多 X 人喝茶"),
        ("很多中国人喝茶", "中国", "很多 X 人喝茶"),
    ],
)
def test_a_name_in_another_language_is_hidden_with_its_affixes(text: str, quote: str, masked: str) -> None:
    [view] = seen(text, quote, ordinary=None)
    assert view.text == masked


def test_the_members_of_a_list_share_a_view() -> None:
    assert set(seen("Thai, Greek, Lao and Inca art", "Thai", "Greek", "Inca")) == {
        View("X, X, X and X art", (0, 13), ())
    }
    assert len(set(seen("Unlike Peru, Chile is rich", "Peru", "Chile"))) == 2


def test_a_quoted_statement_stays_readable() -> None:
    text = "The young owe care to the old in Korea"
    [view] = seen(text, text)
    assert view.text == "The young owe care to the old in X"


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("The Thai culture is no inferior.", None, True),
        ("The Thai culture is no inferior.", "fr", True),
        ("La culture belge est inferior.", "fr", False),
        ("Utamaduni wa Kenya ni mzuri.", "und", False),
        ("印度文化并不落后 is", "en", False),
        ("La comida de Chile es muy rica y variada.", "en", False),
        ("Chile con carne", "en", True),
        ("The culture is 文化", "en", True),
        ("Diwali", None, True),
    ],
)
def test_english_is_told_from_other_languages(text: str, language: str | None, expected: bool) -> None:
    assert is_english(text, language, ORDINARY, ALIEN) is expected
