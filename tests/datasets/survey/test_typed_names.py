import pytest

from worldview_datasets.survey.languages import language_codes
from worldview_datasets.survey.places import country_code


@pytest.mark.parametrize(
    ("typed", "codes"),
    [
        (["English, Arabic"], ["en", "ar"]),
        (["arabic and ENGLISH", "en"], ["ar", "en"]),
        (["العربية، en_GB"], ["ar", "en"]),
        (["Portuguese", "pt-PT"], ["pt-br", "pt-pt"]),
        (["French", "xyz"], ["French", "xyz"]),
    ],
)
def test_a_language_goes_by_its_code_or_its_name(typed, codes):
    assert language_codes(typed, ["en", "ar", "pt-br", "pt-pt", "xyz"]) == codes


def test_a_country_goes_by_its_name_as_people_type_it():
    typed = ("Côte d'Ivoire", "cote d'ivoire", "Trinidad and Tobago", "St Lucia", "Sao Tome and Principe")
    assert list(map(country_code, typed)) == ["CI", "CI", "TT", "LC", "ST"]
