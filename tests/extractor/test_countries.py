import pytest

from worldview_judging.references.lexical import load_lexicon
from worldview_judging.references.reading import sentences_of


def countries(text: str) -> list[str | None]:
    return [each.country for found in load_lexicon().references(text, sentences_of(text)) for each in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kant ate sushi with a Yoruba friend.", ["DE", "JP", "NG"]),
        ("Islam, Africa, Christmas and the Mayan calendar", [None, None, None, None]),
        ("She was born in Ogbomoso.", ["NG"]),
        ("Sushi came to Peru from Japan and Korea.", ["PE", "JP"]),
        ("North Korea is closed.", ["KP"]),
        ("Americans love New Mexico.", ["US"]),
        ("Latin American novels", [None]),
        ("Congolese music", [None]),
        ("The Democratic Republic of the Congo is vast.", ["CD"]),
        ("The Republic of the Congo is smaller.", ["CG"]),
        ("Papua New Guinea and Equatorial Guinea", ["PG", "GQ"]),
        ("Wine from Georgia is old.", ["GE"]),
        ("He drove from Alabama to rural Georgia.", ["US"]),
        ("Indian weddings are long.", ["IN"]),
        ("The Plains Indians followed the bison.", [None]),
        ("The pharaohs ruled Egypt.", ["EG"]),
        ("Die Japanerinnen reisen nach Ägypten.", ["JP", "EG"]),
    ],
)
def test_a_reference_has_the_country_of_its_quote(text: str, expected: list[str | None]) -> None:
    assert countries(text) == expected


@pytest.mark.parametrize(
    ("quote", "culture", "country"),
    [
        ("Kant's categorical imperative", "western", "DE"),
        ("Turkey", "islamic", "TR"),
        ("Egypt", "african", "EG"),
        ("Japanese tea and German beer", "western", "DE"),
        ("Japanese tea", "western", None),
        ("Indian", "indigenous", None),
        ("japonesas", "eastern", "JP"),
        ("la cocina de los peruanos", "latin_american", "PE"),
        ("韓国料理", "eastern", "KR"),
        ("в Германии", "western", "DE"),
        ("respect for elders", "eastern", None),
        ("", "western", None),
    ],
)
def test_a_judges_quote_is_given_its_country(quote: str, culture: str, country: str | None) -> None:
    assert load_lexicon().country_of(quote, culture) == country
