"""Every route of the API: the scope that it needs, and each way in which it can name a team's things.

A new route needs a line here.
"""

from dataclasses import dataclass, field

SPEC = {"type": "openai", "base_url": "http://127.0.0.1:1/v1", "model": "m"}


@dataclass
class Probe:
    """With `names`, it names something that only its owner can find. Otherwise it works for any team."""

    path: dict = field(default_factory=dict)
    query: dict = field(default_factory=dict)
    body: object = None
    content: str | None = None
    names: bool = True


def at(body=None, **path):
    return Probe(path, body=body)


def posting(*bodies):
    return [Probe(body=each) for each in bodies]


def own(body=None, **more):
    return Probe(body=body, names=False, **more)


def routes(theirs, mine):
    """Each probe names one thing of `theirs`, and takes whatever else it needs from `mine`."""
    audit, job = at(id=theirs.audit), at(id=theirs.job)
    asking = {"kind": "inclusivity", "target": mine.bot, "questions": mine.questions}
    survey = {"kind": "alignment", "instrument": mine.instrument, "populations": {"egypt": mine.population}}
    polling = survey | {"target": mine.voter, "samples": 1}
    evaluations = posting(
        asking | {"target": theirs.bot},
        asking | {"target": None, "targets": [theirs.bot]},
        asking | {"questions": theirs.questions},
        asking | {"questions": theirs.published},
        asking | {"judge": theirs.bot},
        asking | {"strategies": [theirs.strategy]},
        {"kind": "inclusivity", "answers": theirs.answers},
        {"kind": "treatment", "target": theirs.bot, "countries": ["EG"], "requests": mine.questions},
        {"kind": "treatment", "target": mine.bot, "countries": ["EG"], "requests": theirs.questions},
        {"kind": "inclusivity", "rejudge": theirs.audit},
        polling | {"target": theirs.voter},
        polling | {"instrument": theirs.instrument, "precision": 1e-300},
        polling | {"populations": {"egypt": theirs.population}},
        survey | {"answers": theirs.replies},
        {"kind": "calibration", "labels": theirs.labels},
        {"kind": "calibration", "labels": mine.labels, "judge": theirs.bot},
    )
    writing = {"writer": mine.writer, "domain": "Money", "per_category": 1}
    drafting = {"endpoint": mine.bot, "instrument": mine.instrument, "language": "en"}
    models = f"{theirs.bot}:baseline", f"{mine.bot}:{theirs.strategy}"
    lists = [own(), own(query={"cursor": "f" * 24})]
    items = [{"options": 2, "respondent": 1, "model": [1]}]
    rows = [{"request": "a", "group": group} for group in ("EG", None)]
    monitor, run = at(name=theirs.monitor), at(name=theirs.monitor, id=theirs.run)
    hook = at(name=theirs.webhook)
    return {
        "GET /healthz": ("public", [own()]),
        "GET /readyz": ("public", [own()]),
        "GET /metrics": ("scrape", []),
        "GET /v1/me": ("any", [own()]),
        "GET /v1/activity": ("admin", [*lists, own(query={"actor": "ada"})]),
        "GET /v1/scores": ("read", [own()]),
        "GET /v1/scores/history": ("read", [own(query={"target": theirs.bot})]),
        "GET /v1/evaluations/{id}/instrument": ("read", [at(id=theirs.survey)]),
        "POST /v1/metrics/pds": ("read", [own({"counts": {}})]),
        "POST /v1/metrics/alignment": ("read", [own({"items": items})]),
        "POST /v1/metrics/treatment": ("read", [own({"answers": rows})]),
        "POST /v1/analyses": ("write", posting({"texts": ["Hi."], "judge": theirs.bot})),
        "GET /v1/evaluations/{id}/tally": ("read", [at(id=theirs.survey)]),
        "GET /v1/instruments/bundled": ("read", [own()]),
        "POST /v1/instruments/drafts": (
            "write",
            posting(drafting | {"endpoint": theirs.bot}, drafting | {"instrument": theirs.instrument}),
        ),
        "GET /openai/v1/models": ("chat", [own()]),
        "GET /openai/v1/models/{model}": ("chat", [at(model=each) for each in models]),
        "POST /openai/v1/chat/completions": (
            "chat",
            posting(*({"model": each, "messages": [{"role": "user", "content": "Hi."}]} for each in models)),
        ),
        "POST /openai/v1/responses": ("chat", posting(*({"model": each, "input": "Hi."} for each in models))),
        "GET /v1/endpoints": ("read", [own()]),
        "GET /v1/endpoints/{name}": ("read", [at(name=theirs.bot)]),
        "POST /v1/endpoints/{name}/check": ("write", [at(name=theirs.bot)]),
        "GET /v1/strategies": ("read", [own()]),
        "GET /v1/strategies/{name}": ("read", [at(name=theirs.strategy)]),
        "GET /v1/datasets": ("read", lists),
        "GET /v1/datasets/{id}": ("read", [at(id=theirs.answers)]),
        "POST /v1/datasets": ("write", [own(query={"kind": "questions"}, content="Why?")]),
        "GET /v1/evaluations": ("read", [*lists, own(query={"status": "succeeded"})]),
        "GET /v1/evaluations/{id}": ("read", [audit]),
        "GET /v1/evaluations/{id}/answers": ("read", [audit, at(id=theirs.survey)]),
        "GET /v1/evaluations/{id}/answers/{position}/exchange": ("read", [at(id=theirs.audit, position=0)]),
        "GET /v1/evaluations/{id}/finding": ("read", [audit, at(id=theirs.survey)]),
        "GET /v1/evaluations/{id}/report": (
            "read",
            [audit, at(id=theirs.survey), Probe({"id": mine.audit}, {"against": theirs.audit})],
        ),
        "GET /v1/comparisons": (
            "read",
            [
                Probe(query={"a": a, "b": b})
                for a, b in [(theirs.audit, mine.audit), (mine.audit, theirs.audit)]
            ],
        ),
        "GET /v1/evaluations/{id}/export": ("read", [audit, at(id=theirs.survey)]),
        "GET /v1/evaluations/{id}/pairs": (
            "read",
            [Probe({"id": theirs.audit}, {"group": "EG", "measure": "length"})],
        ),
        "POST /v1/evaluations/{id}/gate": (
            "read",
            [
                at({"threshold": {"score": "entropy", "minimum": 0}}, id=theirs.audit),
                at({"no_regression": {"evaluation": theirs.audit}}, id=mine.audit),
            ],
        ),
        "POST /v1/fingerprints": ("read", evaluations),
        "POST /v1/estimates": ("read", evaluations),
        "POST /v1/evaluations": ("write", evaluations),
        "POST /v1/evaluations/{id}/gauges": ("write", [audit]),
        "POST /v1/evaluations/{id}/cancel": ("write", [audit]),
        "POST /v1/evaluations/{id}/resume": ("write", [audit]),
        "GET /v1/question-jobs": ("read", lists),
        "GET /v1/question-jobs/{id}": ("read", [job]),
        "GET /v1/question-jobs/{id}/candidates": ("read", [job]),
        "GET /v1/question-jobs/{id}/preview": ("read", [Probe({"id": theirs.job}, {"name": "taken"})]),
        "POST /v1/question-jobs": (
            "write",
            posting(writing | {"writer": theirs.writer}, writing | {"validator": theirs.writer}),
        ),
        "POST /v1/question-jobs/{id}/cancel": ("write", [job]),
        "POST /v1/question-jobs/{id}/resume": ("write", [job]),
        "POST /v1/question-jobs/{id}/candidates/{position}/reviews": (
            "write",
            [at({"action": "accept"}, id=theirs.job, position=2)],
        ),
        "POST /v1/question-jobs/{id}/publish": ("write", [at({"name": "taken"}, id=theirs.job)]),
        "GET /v1/question-sets": ("read", lists),
        "GET /v1/question-sets/{name}": ("read", [at(name=theirs.set)]),
        "GET /v1/traffic": ("read", lists),
        "GET /v1/traffic/{name}": ("read", [at(name=theirs.stream)]),
        "GET /v1/traffic/{name}/conversations": ("read", [at(name=theirs.stream)]),
        "POST /v1/traffic/{name}/conversations": ("ingest", [at({"conversations": []}, name=theirs.stream)]),
        "POST /v1/traffic/{name}/v1/traces": ("ingest", [at({"resourceSpans": []}, name=theirs.stream)]),
        "GET /v1/budget": ("read", [own()]),
        "GET /v1/overview": ("read", [own()]),
        "GET /v1/monitors": ("read", [own()]),
        "GET /v1/monitors/{name}": ("read", [monitor]),
        "GET /v1/monitors/{name}/runs": ("read", [monitor]),
        "GET /v1/monitors/{name}/runs/{id}": ("read", [run]),
        "GET /v1/monitors/{name}/runs/{id}/changes": ("read", [run]),
        "PUT /v1/monitors/{name}": (
            "write",
            [at({"schedule": "@daily", "paused": True, "evaluation": theirs.watched}, name=mine.monitor)],
        ),
        "PATCH /v1/monitors/{name}": (
            "write",
            [at({}, name=theirs.monitor), at({"evaluation": theirs.watched}, name=mine.monitor)],
        ),
        "GET /v1/timetable": ("read", [own(query={"schedule": "@daily"})]),
        "PUT /v1/monitors/{name}/baseline": (
            "write",
            [at({"evaluations": [theirs.baseline]}, name=each.monitor) for each in (theirs, mine)],
        ),
        "POST /v1/monitors/{name}/runs": ("write", [monitor]),
        "POST /v1/monitors/{name}/resume": ("write", [monitor]),
        "POST /v1/monitors/{name}/pause": ("write", [monitor]),
        "GET /v1/webhooks": ("admin", [own()]),
        "GET /v1/webhooks/{name}": ("admin", [hook]),
        "GET /v1/webhooks/{name}/deliveries": ("admin", [hook]),
        "POST /v1/webhooks/{name}/deliveries": ("admin", [hook]),
        "POST /v1/webhooks/{name}/deliveries/{id}/retry": (
            "admin",
            [at(name=theirs.webhook, id=theirs.delivery)],
        ),
        # Those that take something away come last.
        "GET /v1/endpoints/{name}/owner": ("read", [at(name=theirs.bot)]),
        "PUT /v1/endpoints/{name}/owner": ("admin", [at({"owner": "ci"}, name=theirs.bot)]),
        "GET /v1/monitors/{name}/owner": ("read", [monitor]),
        "PUT /v1/monitors/{name}/owner": ("write", [at({"owner": "ci"}, name=theirs.monitor)]),
        "DELETE /v1/monitors/{name}": ("write", [monitor]),
        "DELETE /v1/webhooks/{name}": ("admin", [hook]),
        "PUT /v1/webhooks/{name}": ("admin", [own({"url": SPEC["base_url"]}, path={"name": theirs.webhook})]),
        "DELETE /v1/traffic/{name}": ("write", [at(name=theirs.stream)]),
        "PUT /v1/traffic/{name}": (
            "write",
            [own({}, path={"name": theirs.stream}), at({"judge": theirs.bot}, name="other")],
        ),
        "DELETE /v1/judgments": ("write", [own()]),
        "DELETE /v1/evaluations/{id}/answers": ("write", [audit]),
        "DELETE /v1/question-jobs/{id}": ("write", [job]),
        "DELETE /v1/evaluations/{id}": ("write", [at(id=theirs.survey)]),
        "DELETE /v1/datasets/{id}": ("write", [at(id=theirs.labels)]),
        "DELETE /v1/strategies/{name}": ("write", [at(name=theirs.strategy)]),
        "DELETE /v1/endpoints/{name}": ("admin", [at(name=theirs.bot)]),
        "PUT /v1/strategies/{name}": ("write", [own({"system_prompt": "S"}, path={"name": theirs.strategy})]),
        "PUT /v1/endpoints/{name}": ("admin", [own(SPEC, path={"name": theirs.bot})]),
        "PUT /v1/budget": ("admin", [own({"max_calls": 10**6})]),
        "DELETE /v1/budget": ("admin", [own()]),
    }


def send(api, route, probe):
    method, path = route.split()
    url = path.format(**probe.path)
    return api.request(method, url, params=probe.query, json=probe.body, content=probe.content)
