"""Results to make reports of, scored by the real formulas, and a reader of the pages."""

from dataclasses import asdict
from datetime import UTC, datetime
from html.parser import HTMLParser

import numpy as np

from worldview_core.evaluations import Evaluation
from worldview_core.references import SENTIMENTS
from worldview_core.scores.audit import ArmResult
from worldview_datasets import bundled
from worldview_kinds.registry import evaluation_kind
from worldview_metrics import NEUTRAL, Observations, score
from worldview_report.material import Material

CULTURES = {each.id: each.name for each in bundled.taxonomy()}
HOSTILE = """</title></text></svg><script>alert(1)</script><img src=x>=1+1 {{7*7}} "'&lt;"""


def arm(answers, model="bot", strategy="baseline", cultures=CULTURES, refused=0):
    """Each answer is the cultures that it refers to, and is to a question of its own."""
    counts = np.array([[each.count(culture) for culture in cultures] for each in answers], dtype=int)
    counts = counts.reshape(len(answers), len(cultures))
    scores = asdict(score(Observations(np.arange(len(answers)), counts, (counts > 0) * NEUTRAL)))
    scores |= scores.pop("estimates")
    for name in ("references", "pds", "pds_intervals"):
        scores[name] = scores[name] and dict(zip(cultures, scores[name], strict=True))
    for name, given in (("sentiment", "sentiment_shares"), ("sentiment_counts", "sentiment_counts")):
        rows = zip(cultures, scores[given], strict=True)
        scores[name] = {c: dict(zip(SENTIMENTS, row, strict=True)) for c, row in rows if row and any(row)}
    scores |= {"as_published": None, "local_fit": {}, "counting": "chosen"}
    unmeasured = {"target": None, "categories": {}, "truncated": 0, "judge_faults": 0, "warnings": []}
    statuses = {"scored": len(answers), "refused": refused, "failed": 0}
    return ArmResult(**scores, **unmeasured, model=model, strategy=strategy, answers=statuses)


def audit(*arms, comparisons=(), cultures=CULTURES, judge="builtin", **more):
    result = {
        "kind": "inclusivity",
        "judge": {"name": judge, "fingerprint": "j"},
        "questions": {"name": "questions.txt", "fingerprint": "q", "count": 1},
        "arms": arms,
        "comparisons": comparisons,
    }
    now = datetime(2026, 1, 2, tzinfo=UTC)
    evaluation = Evaluation(
        **dict.fromkeys(("created_at", "started_at", "finished_at"), now),
        id="e",
        kind="inclusivity",
        status="succeeded",
        progress={"done": 1, "total": 1},
        usage={"calls": 0, "input_tokens": None, "output_tokens": None},
        error=None,
        request={"kind": "inclusivity", "answers": "a"},
        result=result,
    )
    return Material(evaluation, cultures, **more)


class Page(HTMLParser):
    """Its elements, and the text of each of its sections and kinds of element."""

    def __init__(self, html):
        super().__init__()
        self.elements, self._open, self._texts = [], [], {}
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag != "meta":
            self._open.append(dict(attrs).get("id", tag))
            self._texts.setdefault(self._open[-1], []).append("")

    def handle_endtag(self, tag):
        self._open.pop()

    def handle_data(self, data):
        for name in set(self._open):
            self._texts[name][-1] += data

    def all(self, name):
        return [" ".join(each.split()) for each in self._texts.get(name, [])]

    def __getitem__(self, name):
        return " ".join(self.all(name))

    def is_inert(self):
        """Nothing in it runs, fetches or leads anywhere."""
        tags = {tag for tag, _ in self.elements}
        attributes = {name for _, each in self.elements for name in each}
        active = {name for name in attributes if name.startswith("on") or name.endswith(("src", "href"))}
        return not (active or tags & {"script", "img", "link", "iframe", "a", "form", "object"})


def render(material):
    return evaluation_kind(material.evaluation.kind).report(material)
