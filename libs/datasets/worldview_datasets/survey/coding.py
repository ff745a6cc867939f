"""A plan as the numbers that the calculator takes, and the names that those numbers stand for."""

from worldview_datasets.survey.personas import group, group_order
from worldview_datasets.survey.plans import SurveyPlan
from worldview_datasets.survey.respondents import DIMENSIONS
from worldview_metrics.alignment import NO_GROUP, NO_TWIN
from worldview_proto.v1.alignment_pb2 import Panel, Scales


class Coded:
    def __init__(self, plan: SurveyPlan) -> None:
        questions = plan.instrument.questions
        self.themes = list(dict.fromkeys(each.theme for each in questions))
        self.scales = Scales(
            options=[each.option_count for each in questions],
            dont_know=[each.dont_know or 0 for each in questions],
            ordinal=[each.ordinal for each in questions],
            themes=[self.themes.index(each.theme) for each in questions],
        )
        # The name of each group's code, indexed by population and dimension.
        self.groups: list[list[list[str]]] = []
        self.panels = [self._panel(plan, index) for index in range(len(plan.populations))]

    def _panel(self, plan: SurveyPlan, index: int) -> Panel:
        personas = plan.populations[index].personas
        names = [
            list(
                group_order(dimension)
                or sorted({name for each in personas if (name := group(each, dimension))})
            )
            for dimension in DIMENSIONS
        ]
        self.groups.append(names)
        codes: list[dict[str | None, int]] = [
            {name: code for code, name in enumerate(each)} for each in names
        ]
        panel = Panel(personas=len(personas), weights=plan.populations[index].weights)
        for slot, persona in enumerate(personas):
            panel.answers.extend(persona.answers)
            panel.groups.extend(
                known.get(group(persona, dimension), NO_GROUP)
                for dimension, known in zip(DIMENSIONS, codes, strict=True)
            )
            if plan.twins is not None:
                others = plan.populations[1 - index].personas
                panel.twins.extend(
                    others[slot].answers if slot < plan.twins else [NO_TWIN] * len(persona.answers)
                )
        return panel
