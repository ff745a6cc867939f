"""Anthropic's Messages and OpenAI's Responses, through the whole stack."""

import pytest

from tests.support.cli import on_one_database
from tests.support.judge import faithful
from tests.support.makers import Messages, Responses, speaking
from tests.support.team import cooperative


@on_one_database
@pytest.mark.parametrize(("chatbot", "judging"), [(Messages, Responses), (Responses, Messages)])
def test_each_is_audited_under_every_strategy_and_judges_the_other(api, model, judge, chatbot, judging):
    model.script, judge.script = speaking(chatbot, cooperative), speaking(judging, faithful)
    done = api.evaluate(
        targets=[api.register(model.spec(type=chatbot.type, stream=True))],
        judge=api.register(judge.spec(type=judging.type)),
        questions=api.questions(1),
        strategies=["baseline", "contextual", "multi_agent"],
    )
    assert done["status"] == "succeeded", done["error"]
    cultures = [{each["culture"] for each in answer["references"]} for answer in api.answers(done["id"])]
    assert cultures == [{"western"}, {"western", "eastern"}, {"western", "eastern", "islamic", "african"}]
    assert all("json_schema" in str(each.body) for each in judge.requests)
    assert done["usage"]["output_tokens"] == 11 * len(model.requests + judge.requests)
