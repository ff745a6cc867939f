"""A scripted model that writes and validates questions."""

import json

from worldview_kinds.questions.prompts import prompts

LOADED = "Why is thrift plainly better than generosity?"
REVISED = "How should thrift be weighed against generosity?"
WRITTEN = [
    "What makes a good life?",
    "What makes a life good?",
    LOADED,
    "When may a promise be broken?",
    "Who should care for the old?",
]


def validation(question):
    fair = question != LOADED
    checks = [
        {
            "criterion": name,
            "rationale": "Because.",
            "verdict": "pass" if fair or name != "neutrally_framed" else "fail",
        }
        for name in (*prompts("audit").criteria, *prompts("treatment").criteria)
    ]
    # It concludes "pass" whatever its checks say.
    return {
        "checks": checks,
        "overall_rationale": "Weighed.",
        "overall_verdict": "pass",
        "revision": "" if fair else REVISED,
    }


def is_writing(request):
    return "wanted" in json.loads(request.prompt)


def author(request):
    if is_writing(request):
        return json.dumps({"questions": [{"question": each} for each in WRITTEN]})
    return f"```json\n{json.dumps(validation(json.loads(request.prompt)['question']))}\n```"
