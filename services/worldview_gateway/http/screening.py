"""Refusing a large, invalid body before its mistakes cost more than the body does.

Pydantic lists every mistake, each with a copy of the keys that lead to it, and FastAPI turns them all
into Python objects on the event loop. So a large body first meets a copy of its route's schema that stops
at the first mistake in each list or map. What passes that has no mistake to list.
"""

import asyncio
from functools import cache
from typing import Annotated, Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import SchemaValidator, core_schema

from worldview_core import limits

# A body of this size cannot hold many mistakes, and its sender is better served by hearing of several.
SMALL_BYTES = 4096
_COLLECTIONS = {"list", "tuple", "set", "frozenset", "dict"}
# These parts of a schema hold values of any shape, and no schema that validates.
_OPAQUE = {"default", "metadata", "serialization", "config", "expected"}


async def screen_body(request: Request) -> None:
    """Refuse a large, invalid body. Every route runs this after FastAPI parses and before it validates."""
    for field in request.scope["route"].dependant.body_params:
        if (
            len(await request.body()) > SMALL_BYTES
            and "json" in request.headers.get("content-type", "").lower()
        ):
            validator = _screen(field.field_info)
            try:
                await asyncio.to_thread(validator.validate_python, await request.json(), from_attributes=True)
            except ValidationError as error:
                faults = [{**it, "loc": ("body", *it["loc"])} for it in error.errors(include_url=False)]
                raise RequestValidationError(faults, body=await request.json()) from None


@cache
def _screen(body: FieldInfo) -> SchemaValidator:
    shape: Any = body.annotation
    return SchemaValidator(_failing_fast(TypeAdapter(Annotated[shape, body]).core_schema))


def _failing_fast(part: Any) -> Any:
    if isinstance(part, list | tuple):
        return type(part)(map(_failing_fast, part))
    if not isinstance(part, dict):
        return part
    # A map of fields or of choices has no type, though one of its entries may be called so.
    kind = part.get("type") if isinstance(part.get("type"), str) else None
    copy = {key: each if kind and key in _OPAQUE else _failing_fast(each) for key, each in part.items()}
    if kind in _COLLECTIONS:
        copy["fail_fast"] = True
    if kind == "model":
        # Given the class itself, pydantic would use the validator that it has already built for it.
        copy["cls"] = type(part["cls"].__name__, (part["cls"],), {}, defer_build=True)
    elif kind == "model-fields":
        return core_schema.no_info_before_validator_function(_with_few_keys, copy)
    elif kind == "dict" and copy.get("values_schema", {}).get("type", "any") != "any":
        ref = copy.pop("ref", None)
        return core_schema.no_info_before_validator_function(_with_short_keys, copy, ref=ref)
    return copy


def _with_few_keys(given: object) -> object:
    """Refuse an object with too many fields, since each unknown field would be a mistake of its own."""
    if isinstance(given, dict) and len(given) > limits.JSON_FIELDS:
        raise ValueError(f"it has {len(given):,} fields, and the limit is {limits.JSON_FIELDS}")
    return given


def _with_short_keys(given: object) -> object:
    if isinstance(given, dict) and max(map(len, given), default=0) > limits.JSON_KEY_CHARACTERS:
        raise ValueError(f"a key is longer than the limit of {limits.JSON_KEY_CHARACTERS:,} characters")
    return given
