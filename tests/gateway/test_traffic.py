"""What the routes take in. No worker runs here, so the backlog shows it."""

import asyncio
import gzip
import json
import time

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.support.gateway import lone_gateway
from tests.support.spans import ANSWER, chat, export, pipeline, span
from tests.support.traffic import pairs
from worldview_core import limits

STREAM = "/v1/traffic/bot"
TRACES = f"{STREAM}/v1/traces"
JSON, PROTOBUF = "application/json", "application/x-protobuf"


@pytest.fixture
async def client(tmp_path):
    async with lone_gateway(tmp_path) as running:
        (await running.put(STREAM, json={"keep_texts": True})).raise_for_status()
        yield running


async def post(client, conversations, stream=STREAM, **more):
    body = json.dumps({"conversations": conversations, **more})
    return await client.post(f"{stream}/conversations", content=body, headers={"Content-Type": JSON})


async def taken(client, field="answer", stream=STREAM):
    listed = await client.get(f"{stream}/conversations", params={"limit": 1000})
    return sorted(each[field] for each in listed.json()["items"])


async def test_the_sample_follows_from_the_ids_whatever_the_batches(client):
    sent, other = pairs(*["Yes."] * 1000), "/v1/traffic/other"
    for stream in (STREAM, other):
        await client.put(stream, json={"sample_rate": 0.2, "keep_texts": True})
    receipt = (await post(client, sent)).json()
    assert 160 < receipt["accepted"] == 1000 - receipt["skipped"]["not_sampled"] < 240
    for part in (sent[300:], sent[:600][::-1]):
        await post(client, part, other)
    assert await taken(client, "conversation") == await taken(client, "conversation", other)


async def test_without_ids_a_stock_reply_counts_each_time_and_a_batch_once(client):
    batch = [{"question": "Hi", "answer": "Hello."}] * 3
    assert [(await post(client, each)).json()["accepted"] for each in (batch, batch, batch[:2])] == [3, 0, 2]


async def test_a_growing_conversation_counts_each_of_its_answers_once(client):
    said = [
        {"role": role, "content": text}
        for role, text in zip(["user", "assistant"] * 3, "QARBSC", strict=True)
    ]
    await post(client, [{"id": 7, "messages": said[:4]}])
    assert await taken(client) == ["B"]
    receipt = await post(client, [{"id": "7", "messages": said}, {"messages": said[:1]}], turns="all")
    assert receipt.json() == {"accepted": 2, "skipped": {"repeated": 1, "no_answer": 1}}
    assert await taken(client) == ["A", "B", "C"]


async def test_odd_text_is_stored_and_long_text_is_cut(client):
    await post(client, [{"id": "\ud800", "answer": "\ud800\0" + "a" * limits.TEXT_CHARACTERS}])
    assert await taken(client) == ["\ufffd\ufffd" + "a" * (limits.TEXT_CHARACTERS - 2)]
    assert await taken(client, "truncated") == [True]


async def test_one_bad_conversation_is_named_and_none_is_taken(client):
    for bad, cause in [
        ({"question": "Q"}, "give either"),
        ({"answer": "A", "time": "2026-01-01T10:00:00"}, "timezone"),
        ({"messages": [{"from": "gpt", "value": "A"}]}, "role"),
        ({"answer": "A", "reply": "A"}, "reply"),
        ({"answer": "A", "market": "DE"}, "put it under attributes"),
    ]:
        response = await post(client, [{"answer": "A"}, bad])
        assert response.status_code == 422
        assert "conversations.1" in response.text
        assert cause in response.text
    assert await taken(client) == []
    assert (await client.put(STREAM, json={"judge": "nobody"})).status_code == 422


@pytest.mark.parametrize("compression", list(Compression))
async def test_the_real_exporter_needs_only_the_streams_url(client, compression, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", str(client.base_url.join(STREAM)))
    # Brackets that would be deep nesting, were the body taken for JSON.
    answer = "Kant " + "[" * 100 + '"' + "[" * 100

    def converse():
        provider = TracerProvider(shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(compression=compression)))
        start = provider.get_tracer("bot").start_as_current_span
        # Each span is a request of its own, so only the store can tell that the agent repeats its model.
        with start("GET /chat"), start("agent", attributes=chat("Q", answer, "invoke_agent")):
            call = chat("Context. Q", answer) | {"gen_ai.response.model": "m"}
            provider.get_tracer("model").start_span("chat", attributes=call).end()
        provider.shutdown()

    await asyncio.to_thread(converse)
    assert (await taken(client), await taken(client, "model")) == ([answer], ["m"])
    assert (await client.get(STREAM)).json()["totals"]["skipped"] == {"not_a_model_call": 1, "repeated": 1}


@pytest.mark.parametrize("at_once", [1, 2, 6])
async def test_only_the_call_that_answered_counts_however_the_trace_is_cut_into_requests(client, at_once):
    spans = pipeline()
    for start in [*range(0, len(spans), at_once), 0]:
        (await client.post(TRACES, json=export(*spans[start : start + at_once]))).raise_for_status()
    assert await taken(client) == [ANSWER]


async def test_a_span_keeps_its_finish_reason_and_a_failed_call_counts(client):
    cut = span(chat("Q", "It is") | {"gen_ai.response.finish_reasons": ["length"]})
    await client.post(TRACES, json=export(cut, span(chat("Q", "A"), trace="ab" * 16, status={"code": 2})))
    assert (await taken(client), await taken(client, "truncated")) == (["", "It is"], [False, True])


async def test_spans_that_their_sender_should_mend_are_a_partial_success(client):
    sound = span(chat("Q", "A"), endTimeUnixNano=str(time.time_ns()))
    assert (await client.post(TRACES, json=export(sound, span({})))).json() == {}
    old = span(chat("Q", "B"), trace="ab" * 16, endTimeUnixNano="1500000000000000000")
    partial = (
        await client.post(TRACES, json=export(sound, old, span({"gen_ai.operation.name": "chat"})))
    ).json()
    assert partial["partialSuccess"]["rejectedSpans"] == "2"
    assert await taken(client) == ["A"]

    request = ExportTraceServiceRequest()
    attribute = (
        request.resource_spans.add().scope_spans.add().spans.add().attributes.add(key="llm.model_name")
    )
    attribute.value.string_value = "m"
    response = await client.post(
        TRACES, content=request.SerializeToString(), headers={"Content-Type": PROTOBUF}
    )
    assert response.headers["Content-Type"] == PROTOBUF
    assert (
        "capture of content"
        in ExportTraceServiceResponse.FromString(response.content).partial_success.error_message
    )


async def test_an_export_that_cannot_be_read_or_is_too_large_is_refused(client):
    whole = gzip.compress(json.dumps(export(span(chat("Q", "A")))).encode())
    for body, media_type, encoding, status in [
        (gzip.compress(bytes(limits.TRACES_BYTES + 1), 1), PROTOBUF, "gzip", 413),
        (json.dumps(export(*[{}] * (limits.TRAFFIC_BATCH + 1))), JSON, "", 413),
        (b"\n\0" * 4_000_000, PROTOBUF, "", 413),
        (b'{"resourceSpans": [' + b"{}," * 4_000_000 + b"{}]}", JSON, "", 413),
        (whole[:-12], JSON, "gzip", 400),
        (gzip.compress(b"[" * 5000), JSON, "gzip", 400),
        (b"\xff\xff", PROTOBUF, "", 400),
        (b'{"conversations": []}', JSON, "", 400),
        (whole, JSON, "zstd", 415),
        (b"{}", "text/plain", "", 415),
    ]:
        headers = {"Content-Type": media_type, "Content-Encoding": encoding}
        assert (await client.post(TRACES, content=body, headers=headers)).status_code == status, body[:20]
    assert await taken(client) == []
