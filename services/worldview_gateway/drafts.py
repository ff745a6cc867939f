"""Having a model draft an instrument's paraphrases or its translation, for people to review."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from worldview_core import limits
from worldview_core.alignment import LanguageCode
from worldview_core.chatbots.calls import Call, Message, Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint, Name
from worldview_core.errors import HaltError, InvalidInputError
from worldview_core.jobs import Id
from worldview_core.text import folded
from worldview_datasets.survey.instruments import Instrument, Question
from worldview_datasets.survey.languages import Language, bundled_languages
from worldview_judging.structured import listed_in, strict_object
from worldview_runtime.rpc.generation import Models

_FOLDER = Path(__file__).parent / "prompts"
_TEXTS = {"type": "array", "items": {"type": "string"}}


class DraftRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"endpoint": "big-model", "language": "fr"}]}
    )

    endpoint: Name
    instrument: Id | None = Field(None, description="A dataset; by default, the bundled one.")
    language: LanguageCode = Field(
        description="A new one is translated into; one that it has gets paraphrases."
    )
    wordings: int = Field(
        4, ge=1, le=limits.SURVEY_WORDINGS, description="How many each question is to have."
    )


class Draft(BaseModel):
    instrument: dict[str, JsonValue] = Field(description="An instrument's file. Nothing of it is stored.")
    problems: list[str] = Field(description="What the model did not supply, and someone must write.")


async def draft(
    models: Models, scope: Scope, endpoint: Endpoint, instrument: Instrument, request: DraftRequest
) -> Draft:
    language, source = request.language, instrument.languages[0]
    new = language not in instrument.languages
    short = [each for each in instrument.questions if len(each.wordings.get(language, ())) < request.wordings]
    if not short:
        raise InvalidInputError(
            f"Every question has {request.wordings} wordings in `{language}`. Ask for more."
        )
    calls = [_question_call(each, source if new else language, request) for each in short]
    if language not in instrument.prompts and language.partition("-")[0] not in bundled_languages():
        calls.append(_prompts_call(language))
    replies = dict([each async for each in models.generate(scope, endpoint, calls)])
    drafted = {each.id: _extended(each, replies[at], request) for at, each in enumerate(short)}
    again = [at for at, each in enumerate(short) if not drafted[each.id]]
    if len(again) < len(short):
        async for index, reply in models.generate(scope, endpoint, [calls[at] for at in again]):
            drafted[short[again[index]].id] = _extended(short[again[index]], reply, request)
    if not any(drafted.values()):
        raise HaltError(replies[0].error or f"The endpoint '{endpoint.name}' gave no readable draft.")
    problems = [
        f"{name} has fewer than {request.wordings} wordings in `{language}`."
        if each
        else f"{name} was not drafted."
        for name, each in drafted.items()
        if not each or len(each.wordings[language]) < request.wordings
    ]
    prompts = dict(instrument.prompts)
    if len(calls) > len(short):
        if translated := _prompts(replies[len(short)]):
            prompts[language] = translated
        else:
            problems.append(f"The persona prompts, `prompts.{language}`, were not drafted.")
    note = f"Text in `{language}` was drafted by the model {endpoint.model}, and has not been reviewed."
    changes = {
        "description": f"{note} {instrument.description or ''}".strip(),
        "questions": tuple(drafted.get(each.id) or each for each in instrument.questions),
        "prompts": prompts,
    }
    return Draft(
        instrument=instrument.model_copy(update=changes).model_dump(mode="json", exclude_defaults=True),
        problems=problems,
    )


def _call(prompt: str, material: object, schema: dict[str, Any] | None = None) -> Call:
    system = (_FOLDER / prompt).read_text(encoding="utf-8").strip()
    messages = Message("system", system), Message("user", json.dumps(material, ensure_ascii=False))
    return Call(messages, response_schema=schema)


def _question_call(question: Question, source: str, request: DraftRequest) -> Call:
    material = {
        "wordings": question.wordings[source],
        "options": question.options[source],
        "language": request.language,
        "wanted": request.wordings - len(question.wordings.get(request.language, ())),
    }
    return _call("draft-question.txt", material, strict_object(options=_TEXTS, wordings=_TEXTS))


def _prompts_call(language: str) -> Call:
    english = bundled_languages()["en"].model_dump(mode="json", exclude={"countries", "regions"})
    return _call("draft-prompts.txt", {"language": language, "prompts": [english]})


def _extended(question: Question, reply: Reply, request: DraftRequest) -> Question | None:
    """Return the question with the reply's new wordings, or None if it adds none. Existing options stay."""
    language = request.language
    known = question.wordings.get(language, ())
    wordings: dict[str, str] = {}
    for each in (*known, *listed_in(reply, "wordings")):
        if isinstance(each, str):
            wordings.setdefault(folded(each), each)
    changes = {
        "options": {
            **question.options,
            language: question.options.get(language) or listed_in(reply, "options"),
        },
        "wordings": {**question.wordings, language: list(wordings.values())[: request.wordings]},
    }
    with suppress(ValidationError):
        extended = Question.model_validate(dict(question) | changes)
        if len(extended.wordings[language]) > len(known):
            return extended
    return None


def _prompts(reply: Reply) -> Language | None:
    with suppress(ValidationError, IndexError):
        return Language.model_validate(listed_in(reply, "prompts")[0])
    return None
