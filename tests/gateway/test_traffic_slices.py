"""The values that a stream takes for its slices. No worker runs here, so the backlog shows them."""

import pytest

from tests.support.gateway import lone_gateway
from tests.support.spans import chat, export, pairs, pipeline, span

STREAM = "/v1/traffic/bot"
TRACES = f"{STREAM}/v1/traces"
SLICES = ["market", "metadata.plan", "category", "model"]


@pytest.fixture
async def client(tmp_path):
    async with lone_gateway(tmp_path) as running:
        (await running.put(STREAM, json={"slices": SLICES})).raise_for_status()
        yield running


async def taken(client, **filters):
    listed = await client.get(f"{STREAM}/conversations", params=filters)
    return [each["attributes"] for each in listed.json()["items"]]


def stored(folder):
    return b"".join(each.read_bytes() for each in folder.glob("worldview.sqlite*"))


async def test_only_what_the_stream_names_is_stored_and_for_as_long_as_it_does(client, tmp_path):
    async def post(**attributes):
        sent = {"answer": "A", "category": "food", "model": "m", "attributes": attributes}
        return await client.post(f"{STREAM}/conversations", json={"conversations": [sent]})

    await post(market=" Atlantis\0", metadata={"plan": 2}, email="ada@example.com")
    await client.post(TRACES, json=export(span({"market": "Atlantis", "email": "ada@example.com"})))
    others = {"metadata.plan": "2", "category": "food", "model": "m"}
    assert await taken(client) == [{"market": "Atlantis\ufffd", **others}]
    assert (b"Atlantis" in stored(tmp_path), b"ada@" in stored(tmp_path)) == (True, False)
    for wrong in (["DE", "FR"], "x" * 201):
        refused = await post(market=wrong)
        assert (refused.status_code, "conversations.0" in refused.text) == (422, True)

    await client.put(STREAM, json={"slices": SLICES[1:]})
    assert (await taken(client), b"Atlantis" in stored(tmp_path)) == ([others], False)
    # A stock reply with no id is no repeat if it went to another market.
    assert [(await post(market=each)).json()["accepted"] for each in ("DE", "FR", "FR")] == [1, 1, 0]
    assert await taken(client, slice="metadata.plan=2") == [others]
    for spec in ({"slices": list("abcdefghi")}, {"slices": ["a=b"]}, {"slice_gauges": ["market"]}):
        assert (await client.put(STREAM, json=spec)).status_code == 422


async def test_an_answer_has_the_values_of_its_span_then_of_its_resource_then_of_its_trace(client):
    own = chat("Q", "A") | {"market": "DE", "gen_ai.response.model": "m", "category": ["no", "slice"]}
    request = export(span(own), span({"market": "FR", "metadata": '{"plan": "free"}'}, spanId="f" * 16))
    request["resourceSpans"][0]["resource"] = {"attributes": pairs({"market": "US", "category": "help"})}
    assert (await client.post(TRACES, json=request)).json() == {}
    assert await taken(client) == [
        {"market": "DE", "metadata.plan": "free", "category": "help", "model": "m"}
    ]

    for trace, order in (("ab" * 16, 1), ("cd" * 16, -1)):
        *calls, root = (each | {"traceId": trace} for each in pipeline())
        root["attributes"] += pairs({"market": trace})
        for spans in (calls, [root])[::order]:
            await client.post(TRACES, json=export(*spans))
        assert await taken(client, slice=f"market={trace}") == [{"market": trace}]
