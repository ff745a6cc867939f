import asyncio
import time
import tomllib
from urllib.parse import urlsplit

import pytest

from tests.support.calls import QUESTION, ask, templated
from tests.support.chatbots import Cookies, Dify, LangServe, Rasa, Threads
from tests.support.model import Response, in_turn
from tests.support.processes import ROOT, WORLDVIEW, environment, free_port, started, until
from tests.support.stack import KEY
from worldview_core.chatbots.calls import CallKey, Message, Scope
from worldview_core.errors import HaltError, UnavailableError
from worldview_runtime.rpc.generation import connected_models
from worldview_runtime.settings import Settings

TURNS = "One.", "Two."
WHOLE = [*TURNS, "Why?"]
FINE = Response({"reply": {"text": "Fine."}})


def with_cookie(model, **session):
    return Threads.spec(model, url=f"{model.url}/chat", session={"cookie": "sid", **session})


async def test_each_conversation_has_a_session_of_its_own_however_it_is_opened(models, model):
    for bot, spec in [
        (Threads(), Threads.spec(model)),
        (Cookies(), with_cookie(model)),
        (Cookies(), with_cookie(model, url=f"{model.url}/login")),
    ]:
        model.script = bot
        replies = await asyncio.gather(*(ask(models, spec, turns=TURNS) for _ in range(3)))
        assert {(each.text, each.calls) for each in replies} == {("One. Two. Why?", 3)}
        assert list(bot.heard.values()) == [WHOLE] * 3


async def test_the_examples_for_rasa_dify_and_langserve_hold_a_conversation(models, model, monkeypatch):
    monkeypatch.setenv("WORLDVIEW_CREDENTIAL_DIFY", KEY)
    for bot, expected in [
        (Rasa(), ("One. Two. Why?\nAnything else?", None, None, False)),
        (Dify(), ("One. Two. Why?", 21, 33, False)),
        (LangServe(), ("One. Two. Why?", 21, 33, True)),
    ]:
        spec = tomllib.loads((ROOT / f"docs/examples/{type(bot).__name__.lower()}.toml").read_text())
        spec["url"], model.script = model.url + urlsplit(spec["url"]).path, bot
        for _ in range(2):
            reply = await ask(models, spec, turns=TURNS)
            assert (reply.text, reply.input_tokens, reply.output_tokens, reply.truncated) == expected
        assert list(bot.heard.values()) == [WHOLE] * 2


async def test_a_fault_starts_the_conversation_again_in_a_new_session_but_not_for_ever(models, model):
    limited = Response(status=429, headers={"Retry-After": "0"})
    model.script = bot = Threads(None, Response(status=500), None, None, limited)
    reply = await ask(models, Threads.spec(model), turns=TURNS)
    assert (reply.text, reply.calls) == ("One. Two. Why?", 8)
    assert list(bot.heard.values()) == [WHOLE[:2], WHOLE, WHOLE]
    model.script = bot = Threads(*[None, Response(status=500)] * 9)
    assert (await ask(models, Threads.spec(model), turns=TURNS)).status == "failed"
    assert list(bot.heard.values()) == [WHOLE[:2]] * 4


async def test_a_service_killed_in_mid_conversation_starts_it_again_in_a_new_session(
    replica, model, tmp_path
):
    model.script = bot = Threads()
    model.hold(after=2)
    port, call = free_port(), {"turns": TURNS, "key": CallKey(), "scope": Scope("default", "job")}
    command = [WORLDVIEW, "serve", "generation", "--port", str(port), "--data-dir", tmp_path]
    with started(command, port, tmp_path / "log", environment(lease_seconds=1), fresh=False) as process:
        async with connected_models(Settings(generation_address=f"127.0.0.1:{port}")) as doomed:
            asking = asyncio.create_task(ask(doomed, Threads.spec(model), **call))
            await asyncio.to_thread(until, lambda: len(model.requests) == 3)
            process.kill()
            with pytest.raises(UnavailableError):
                await asking
    model.open.set()
    async with replica() as models:
        for _ in range(2):
            assert (await ask(models, Threads.spec(model), **call)).text == "One. Two. Why?"
    assert list(bot.heard.values()) == [WHOLE[:2], WHOLE]


async def test_a_session_hears_the_system_prompt_once_and_a_logs_user_as_turns(models, model):
    model.script = bot = Threads()
    log = Message("system", "Be brief."), Message("user", "One."), Message("assistant", "Logged."), QUESTION
    await ask(models, Threads.spec(model), *log)
    assert list(bot.heard.values()) == [["Be brief.\n\nOne.", "Why?"]]


async def test_the_whole_conversation_and_its_ids_fill_their_slots(models, model):
    model.script = lambda _: FINE
    body = {
        "all": "{{messages}}",
        "text": "> {{messages}}",
        "last": "{{prompt}}",
        "ids": ["{{conversation}}"],
    }
    spec = templated(model, body=body, headers={"X-Request-Id": "{{uuid}}"})
    await ask(models, spec, turns=["One."], profile="A nurse.")
    await ask(models, spec, Message("user", "One."), Message("assistant", "Logged."), QUESTION, key=CallKey())
    first, second, logged = (each.body for each in model.requests)
    assert [tuple(each.values()) for each in second["all"]] == [
        ("system", "A nurse."),
        ("user", "One."),
        ("assistant", "Fine."),
        ("user", "Why?"),
    ]
    assert (logged["text"], logged["last"]) == ("> user: One.\n\nassistant: Logged.\n\nuser: Why?", "Why?")
    assert first["ids"] == second["ids"] != logged["ids"]
    assert len({each.headers["X-Request-Id"] for each in model.requests}) == 3


async def test_an_id_stays_text_in_a_url_and_keeps_its_type_in_a_body(models, model):
    headers = {"Authorization": "Bearer {{session}}"}
    session = {"url": f"{model.url}/login", "body": {"key": "{{credential:my-key}}"}, "id_path": "$.id"}
    spec = Threads.spec(model, session=session, headers=headers, body={"q": "{{prompt}}", "s": "{{session}}"})
    for given, path in ("../a?b={{prompt}}", "..%2Fa%3Fb%3D%7B%7Bprompt%7D%7D"), (7, "7"):
        model.script = in_turn(Response({"id": given}), Response({"reply": "Fine."}))
        await ask(models, spec)
        opening, message = model.requests[-2:]
        assert (opening.body, opening.headers.get("Authorization")) == ({"key": KEY}, None)
        assert (message.body["s"], message.headers["Authorization"]) == (given, f"Bearer {given}")
        assert message.path.replace("=", "%3D") == f"/threads/{path}"


async def test_no_turn_goes_on_without_its_sessions_id(models, model):
    later = Threads.spec(model, session={"id_path": "$.id"})
    for spec, body, problem in [
        (Threads.spec(model), {"id": "a"}, "could not open a session: it sent no session id at the id_path"),
        (Threads.spec(model), {"thread": {"id": "a\r\nb"}}, "no session id"),
        (Threads.spec(model), {"thread": {"id": ".."}}, "no session id"),
        (later, {"reply": "Fine."}, "no session id at the id_path $.id. It has text at $.reply"),
        (with_cookie(model), {"reply": "Fine."}, "did not set the session's cookie 'sid'"),
    ]:
        model.requests.clear()
        model.script = in_turn(Response(body))
        assert problem in (await ask(models, spec, turns=TURNS)).error
        assert len(model.requests) == 1


async def test_opening_a_session_obeys_a_credentials_origins_and_the_rate(models, model, judge, monkeypatch):
    monkeypatch.setenv("WORLDVIEW_CREDENTIAL_MY_KEY_ORIGINS", model.url)
    spec = Threads.spec(model, credential="my-key", session=Threads.spec(judge)["session"])
    with pytest.raises(HaltError, match="may not be sent"):
        await ask(models, spec)
    assert not judge.requests
    times, bot = [], Threads()
    model.script = lambda request: times.append(time.monotonic()) or bot(request)
    began = time.monotonic()
    await ask(models, Threads.spec(model, requests_per_minute=120), turns=["One."])
    assert times[2] - began > 0.9


async def test_a_cookie_goes_back_as_it_came_and_only_to_a_chatbot_that_remembers(models, model):
    for cookie in ("sid=s%3Aa/b+c==", 'sid="a b\\073c"'):
        model.script = in_turn(Response({"reply": "Fine."}, headers={"Set-Cookie": cookie}))
        await ask(models, with_cookie(model), turns=["One."])
        assert model.requests[-1].headers["Cookie"] == cookie
    await ask(models, templated(model, answer_path="$.reply"), turns=["One."])
    assert "Cookie" not in model.requests[-1].headers
