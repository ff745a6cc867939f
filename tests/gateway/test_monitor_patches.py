"""Changing a part of a monitor."""

import asyncio

import pytest

from tests.support.gateway import lone_gateway
from worldview_client import Worldview

URL = "/v1/monitors/daily"
EVALUATION = {"kind": "inclusivity", "target": "bot", "budget": {"max_calls": 500, "max_tokens": 9000}}
SPEC = {"schedule": "0 6 * * *", "timezone": "Asia/Kolkata", "policy": {"least_effect": 0.08}}


@pytest.fixture
async def client(tmp_path, model):
    async with lone_gateway(tmp_path) as made:
        (await made.put("/v1/endpoints/bot", json=model.spec())).raise_for_status()
        (await made.put(URL, json=SPEC | {"evaluation": EVALUATION})).raise_for_status()
        yield made


async def test_a_patch_keeps_what_it_leaves_out_and_a_put_does_not(client):
    async def patch(**changes):
        return (await client.patch(URL, json=changes)).raise_for_status().json()

    before = (await client.get(URL)).json()
    assert await patch() == before
    await asyncio.gather(
        patch(policy={"significance": 0.01}), patch(evaluation={"budget": {"max_calls": None}})
    )
    before["policy"]["significance"], before["evaluation"]["budget"]["max_calls"] = 0.01, None
    assert (await client.get(URL)).json() == before

    with Worldview(str(client.base_url)) as api:
        later = await asyncio.to_thread(api.monitors.patch, "daily", schedule="0 9 * * *")
    assert (later.schedule_in_words, f"{later.next_run_at:%H:%M}") == ("At 09:00 every day", "03:30")
    other = await patch(evaluation={"kind": "treatment", "target": "bot"}, policy=None, paused=True)
    assert (other["evaluation"]["cues"], other["policy"]["least_effect"]) == (["stated"], 0.05)

    whole = await client.put(URL, json={"schedule": "@daily", "evaluation": EVALUATION})
    assert whole.json()["timezone"] == "UTC"
    await client.delete("/v1/endpoints/bot")
    moved = await patch(timezone="europe/paris")
    assert (moved["timezone"], moved["paused"]) == ("Europe/Paris", True)


async def test_a_patch_that_cannot_be_used_says_why_and_changes_nothing(client):
    before = (await client.get(URL)).json()
    for changes, cause in [
        ({"zone": "UTC"}, "zone: is not a known field"),
        ({"schedule": None}, "schedule: is required"),
        ({"schedule": "daily"}, "0 6 * * *"),
        ({"timezone": "Kolkata"}, "Did you mean Asia/Kolkata?"),
        ({"policy": {"least_effect": 2}}, "policy.least_effect"),
        ({"evaluation": {"target": "nobody"}}, "no endpoint named 'nobody'"),
        ({"evaluation": {"kind": ["treatment"]}}, "evaluation"),
        ({"evaluation": {"strategies": [0] * 9000}}, "PUT the whole monitor"),
    ]:
        refusal = await client.patch(URL, json={"paused": True} | changes)
        assert (refusal.status_code, cause in refusal.json()["detail"]) == (422, True), refusal.text
    assert (await client.patch(URL, params={"owner": "ci"}, json={"paused": True})).status_code == 409
    assert (await client.patch("/v1/monitors/other", json={})).status_code == 404
    assert (await client.get(URL)).json() == before
