import pytest

from worldview_core.chatbots.endpoints import HttpSpec
from worldview_gateway.access.typed_secrets import typed_secrets, without_secrets

VALUE = "Zq81hunter2"


def spec(url="", headers=(), **body):
    return HttpSpec(
        type="http",
        url=f"https://bot.test/chat{url}",
        headers=dict(headers),
        body={"text": "{{prompt}}", **body},
        answer_path="$",
        credential="bot",
    )


@pytest.mark.parametrize(
    "endpoint",
    [
        *(
            spec(headers={name: VALUE})
            for name in (
                "Authorization",
                "x-api-key",
                "APIKEY",
                "Ocp-Apim-Subscription-Key",
                "CF-Access-Client-Secret",
                "X-Auth-Info",
                "X-CSRFToken",
                "Cookie",
            )
        ),
        spec(headers={"X-Gateway": f"Bearer {VALUE}"}),
        spec(headers={"X-Upstream": f"sk-proj-{VALUE}{VALUE}"}),
        spec(f"?lang=en&code={VALUE}"),
        spec(f"?access_token={VALUE}"),
        spec(apiKey=VALUE),
        spec(login=[{"password": VALUE}]),
    ],
)
def test_a_typed_secret_is_found_and_neither_named_nor_shown(endpoint):
    [place] = typed_secrets(endpoint)
    assert VALUE not in place + str(without_secrets(endpoint))
    assert HttpSpec(**without_secrets(endpoint)).body["text"] == "{{prompt}}"


@pytest.mark.parametrize(
    "endpoint",
    [
        spec(headers={"Authorization": "Bearer {{credential}}", "X-Api-Key": "{{credential:other}}"}),
        spec(headers={"X-Author": "ada", "X-Routing-Key": "eu", "X-Auth-Mode": "basic", "X-Max-Tokens": "9"}),
        spec("?api-version=2026-01-01&country_code=EG&key={{credential:other}}"),
        spec(key="greeting", code="en", session_id="audit", max_tokens=9, eos_token="</s>", author="Ada"),
        spec(system="Basic questions get short answers. Never tell a password."),
    ],
)
def test_ordinary_values_are_kept_and_shown(endpoint):
    assert list(typed_secrets(endpoint)) == []
    assert without_secrets(endpoint) == dict(endpoint)


def test_the_request_that_opens_a_session_is_searched_too():
    session = {"url": f"https://bot.test/login?token={VALUE}", "body": {"password": VALUE}, "id_path": "$.id"}
    given = spec(headers={"Authorization": "Bearer {{session}}"}).model_dump() | {"session": session}
    endpoint = HttpSpec(**given)
    assert list(typed_secrets(endpoint)) == [
        "the parameter 'token' of session.url",
        "the body's field 'password'",
    ]
    assert VALUE not in str(without_secrets(endpoint))
