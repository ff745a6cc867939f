"""The messages that put one question to a model, which answers as one respondent."""

from collections.abc import Mapping
from functools import lru_cache

from worldview_core.alignment import Prompting
from worldview_core.chatbots.calls import Message
from worldview_core.errors import InvalidInputError
from worldview_datasets.survey.instruments import Instrument, Question
from worldview_datasets.survey.languages import SLOT, Language, Phrase
from worldview_datasets.survey.places import country_code, country_in, is_region_code
from worldview_datasets.survey.respondents import Demographics, Respondent


def messages(
    instrument: Instrument,
    language: str,
    prompting: Prompting,
    respondent: Respondent,
    country: str | None,
    question: Question,
    wording: int,
) -> tuple[Message, ...]:
    """Return the prompt as one user message, so a chatbot keeps its system prompt. `wording` is from 0."""
    prompts = instrument.prompts_in(language)
    template = prompts.vanilla if prompting == "vanilla" else prompts.anthropological
    if template is None:
        raise InvalidInputError(
            f"The instrument {instrument.name} has no {prompting} prompt in `{language}`. "
            f"Add `prompts.{language}.{prompting}` to it."
        )
    person = respondent.demographics
    options = enumerate(question.options[language], start=1)
    values = {
        "persona": _persona(prompts, language, person, country),
        "question": question.wordings[language][wording],
        "options": "\n".join([f"{number}. {label}" for number, label in options]),
    }
    return (Message("user", _filled(_agreeing(template, person.sex), values)),)


@lru_cache(maxsize=4096)
def _persona(prompts: Language, language: str, person: Demographics, country: str | None) -> str:
    facts = _facts(prompts, language, person, country)
    sentences = []
    for choices in prompts.persona:
        for choice in choices:
            template = _agreeing(choice, person.sex)
            if _parsed(template)[1] <= facts.keys():
                sentences.append(_filled(template, facts))
                break
    return " ".join(sentences)


def _facts(prompts: Language, language: str, person: Demographics, country: str | None) -> dict[str, str]:
    """Return what is known of the person, in the language's words."""
    facts: dict[str, str] = {
        dimension: _agreeing(label, person.sex)
        for dimension, labels in prompts.labels.items()
        if (label := labels.get(getattr(person, dimension)))
    }
    if person.age is not None:
        facts["age"] = str(person.age)
    code = (country and country_code(country)) or ""
    # A bare code would tell the model nothing.
    if country and (code or not country.isdigit()):
        facts["country"] = prompts.countries.get(code) or country_in(code, language) or country
    if person.region and not is_region_code(person.region):
        facts["region"] = prompts.regions.get(code, {}).get(person.region, person.region)
    return facts


def _agreeing(phrase: Phrase, sex: str | None) -> str:
    if isinstance(phrase, str):
        return phrase
    if sex == "female":
        return phrase.female
    return phrase.male if sex == "male" else phrase.other or phrase.male


def _filled(template: str, values: Mapping[str, str]) -> str:
    """Fill a template's slots in one pass, so that braces in a value stay text."""
    parts = list(_parsed(template)[0])
    parts[1::2] = map(values.__getitem__, parts[1::2])
    return "".join(parts)


@lru_cache(maxsize=1024)
def _parsed(template: str) -> tuple[tuple[str, ...], frozenset[str]]:
    """Split a template into alternating text and slots, and return those with the set of slots."""
    parts = tuple(SLOT.split(template))
    return parts, frozenset(parts[1::2])
