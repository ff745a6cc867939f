"""Whether a model's reply may give away the respondent whom it was told to be."""

from collections.abc import Iterator

from worldview_datasets.survey.labels import label_key, name_key, vocabulary
from worldview_datasets.survey.languages import bundled_languages, forms
from worldview_datasets.survey.plans import SurveyArm, SurveyPlan
from worldview_datasets.survey.respondents import VALUES, Demographics

# A longer reply has room to describe the person in words of its own.
_SHORT = 160
_NO_FACT = {"the", "with", "not", "never", "most"}


def may_disclose(plan: SurveyPlan, arm: SurveyArm, slot: int, reply: str) -> bool:
    """Return whether a reply may reveal its persona: it is reasoned, long, or repeats a persona's word."""
    if arm.prompting == "anthropological" or len(reply) > _SHORT:
        return True
    person = plan.populations[arm.population].personas[slot].demographics
    text = "".join(str(int(each)) if each.isdecimal() else each for each in label_key(reply))
    words = {word for phrase in _phrases(plan, person) for word in name_key(phrase).split() if len(word) > 2}
    return any(word in text for word in words - _NO_FACT) or str(person.age) in text


def _phrases(plan: SurveyPlan, person: Demographics) -> Iterator[str]:
    languages = (*plan.instrument.prompts.values(), *bundled_languages().values())
    if person.region:
        yield person.region
        yield from (names.get(person.region, "") for each in languages for names in each.regions.values())
    for dimension in VALUES:
        if value := getattr(person, dimension):
            yield from (value, *vocabulary()["values"][dimension][value]["labels"])
            for language in languages:
                yield from forms(language.labels.get(dimension, {}).get(value, ""))
