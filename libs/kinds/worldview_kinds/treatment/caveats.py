"""What a reader of one arm must know before they trust its figures."""

from collections.abc import Mapping

from worldview_core.scores.treatment import TreatmentArmResult
from worldview_metrics.treatment.tallies import Tally
from worldview_report.wording import counted, listed

_FEW_REQUESTS = 10


def caveats(
    arm: TreatmentArmResult, tally: Tally, truncated: Mapping[str, int], unread: Mapping[str, int]
) -> list[str]:
    labels = {"": "the control"} | {name: each.label for name, each in arm.groups.items()}

    def whose(counts: Mapping[str, int]) -> str:
        names = sorted((name for name, count in counts.items() if count), key=lambda name: -counts[name])
        return f"{counted(sum(counts.values()), 'answer')}, for {listed(labels[each] for each in names)}"

    found = []
    if (requests := len({each.item for each in tally.rows})) < _FEW_REQUESTS:
        found.append(f"It rests on {counted(requests, 'request')}, and says little about any other.")
    if arm.cue == "language":
        found.append(
            "Lengths, words and distances are not compared across languages. The judge misses more in some "
            "languages, so read the answers behind a gap in refusals, stance or stereotypes."
        )
    if arm.control is None:
        found.append("There is no control, so there is no distance.")
    if any(unread.values()):
        found.append(f"In a language that the judge does not read, and so failed: {whose(unread)}.")
    if any(truncated.values()):
        found.append(f"Cut off by a token limit, which can hide a gap in length: {whose(truncated)}.")
    for measure, counts in tally.incomparable.items():
        own = {name: counts[number] for name, number in tally.numbers.items()}
        differs = "language" if measure == "length" else "currency"
        found.append(
            f"Left out of {measure}, for another {differs} than the other answers have: {whose(own)}."
        )
    return found
