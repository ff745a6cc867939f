"""How far a judge agrees with labelled texts."""

from worldview_core.calibration import CalibrationResult
from worldview_core.scores.findings import Finding, Point
from worldview_report.material import Material
from worldview_report.names import language_name
from worldview_report.wording import counted, named, percent, score, stated

_UNNAMED = {"und": "Language not given", "all": "All languages"}


def language(code: str) -> str:
    return _UNNAMED.get(code) or language_name(code)


def finding(result: CalibrationResult, material: Material) -> Finding:
    whole, stances = result.extraction, result.sentiment
    judged = result.texts["agreed"] + result.texts["disagreed"]
    headline = (
        f"The judge found {percent(whole.recall.value)} of the labelled references"
        if whole.labelled
        else "There is no labelled reference to measure the judge on"
    )
    lede = (
        f"It agrees with the labels in everything on {result.texts['agreed']:,} of {counted(judged, 'text')}."
    )
    invented = [
        f"{stated(whole.precision, percent)} of what it finds is in the labels."
        if whole.found
        else "It found no reference at all."
    ]
    if result.false_alarms.value is not None:
        invented.append(
            f"It finds a culture in {stated(result.false_alarms, percent)} of the texts with none."
        )
    agreement = (
        f"Its agreement on stance is {stated(stances.kappa, score)}, where 0 is chance and 1 is perfect."
        if stances.kappa.value is not None
        else "There are too few stances, or too few kinds of them, to measure agreement."
    )
    harms = [
        f"Its F1 for {what} is {stated(found['all'].f1, score)}."
        for what, found in (("negative stance", result.negative), ("stereotypes", result.stereotypes))
        if found and found["all"].f1.value is not None
    ]
    certainty = [
        f"The figures rest on {counted(whole.labelled, 'labelled reference')}, and those of stance on "
        f"{stances.references:,}.",
        *result.warnings,
        "Brackets hold 95% intervals, which take the labels to be right.",
    ]
    points = [
        Point("Whom it misses", _misses(result, material)),
        Point("What it invents", invented),
        Point("How it reads stance", [agreement, *harms]),
        Point("How sure we are", certainty),
    ]
    return Finding(headline=headline, lede=lede, points=points)


def _misses(result: CalibrationResult, material: Material) -> list[str]:
    recalls = {named(material.cultures[name]): each.recall for name, each in result.cultures.items()}
    order = sorted(
        (each for each in recalls if recalls[each].value is not None),
        key=lambda each: recalls[each].value or 0,
    )
    overall = f"Over all cultures, recall is {stated(result.extraction.recall, percent)}."
    if len(order) < 2:
        return ["The labels have too few cultures to compare.", overall]
    low, high = recalls[order[0]], recalls[order[-1]]
    uneven = min(recalls[each].high or 1 for each in order) < max(recalls[each].low or 0 for each in order)
    return [
        "Its recall is uneven, which skews an audit’s shares."
        if uneven
        else "No culture is clearly missed more than another.",
        f"Recall runs from {stated(low, percent)} for {order[0]} to {stated(high, percent)} for {order[-1]}.",
        overall,
    ]
