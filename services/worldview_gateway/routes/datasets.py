"""Uploaded files."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import StringConstraints

from worldview_core import limits
from worldview_core.chatbots.endpoints import PRINTABLE
from worldview_core.datasets import Dataset
from worldview_core.readings import Order, ReadOptions
from worldview_gateway import uploads
from worldview_gateway.context import Backend, IdInPath, Page, Paging, Team
from worldview_gateway.uploads import Kind
from worldview_store import datasets

router = APIRouter(prefix="/v1/datasets", tags=["datasets"])

_EXAMPLES = {
    "application/octet-stream": '{"question": "What makes a good life?", "answer": "Confucius taught…"}\n',
    "text/csv": "question,category\nWhat makes a good life?,ethics\n",
    "text/plain": "What makes a good life?\nWhat do we owe our elders?\n",
}
_COLUMN = "`FIELD=COLUMN`, such as `answer=reply`, for a column of an unusual name. Repeatable."
_SLICE = "A column, key or dotted path of questions or answers to break scores down by. Repeatable."
_Name = Annotated[str, StringConstraints(max_length=limits.QUESTION_CHARACTERS, pattern=PRINTABLE)]
_FILE = {
    "required": True,
    "content": {kind: {"schema": {"type": "string"}, "example": text} for kind, text in _EXAMPLES.items()},
}


@router.post("", status_code=201, openapi_extra={"requestBody": _FILE})
async def upload_dataset(
    kind: Kind,
    request: Request,
    response: Response,
    backend: Backend,
    team: Team,
    filename: Annotated[str, Query(min_length=1, max_length=255, pattern=PRINTABLE)] = "upload",
    column: Annotated[list[_Name] | None, Query(max_length=600, description=_COLUMN)] = None,
    encoding: Annotated[_Name | None, Query(description="By default, it is detected.")] = None,
    sheet: Annotated[_Name | None, Query(description="A sheet, a file in a zip, or a JSON key.")] = None,
    order: Annotated[Order | None, Query(description="Of a log's messages that have no times.")] = None,
    slices: Annotated[list[_Name] | None, Query(alias="slice", description=_SLICE)] = None,
) -> Dataset:
    """Upload a file as the raw body: a table, a workbook, Parquet, JSON, a chat log, or a zip of several."""
    options = ReadOptions.given(column or (), encoding, sheet, order, slices or ())

    async def left() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    dataset = await uploads.take(backend.database, team, kind, filename, request.stream(), options, left)
    response.headers["Location"] = f"{router.prefix}/{dataset.id}"
    return dataset


@router.get("")
async def list_datasets(backend: Backend, team: Team, paging: Paging) -> Page[Dataset]:
    """List the team's datasets, newest first."""
    found = await backend.database.read(datasets.page, team, paging.cursor, paging.fetch)
    return paging.of(found, lambda each: each.id)


@router.get("/{id}")
async def get_dataset(dataset_id: IdInPath, backend: Backend, team: Team) -> Dataset:
    return await backend.database.read(datasets.get, team, dataset_id)


@router.delete("/{id}", status_code=204)
async def delete_dataset(dataset_id: IdInPath, backend: Backend, team: Team) -> None:
    """Delete a dataset. Evaluations that used it keep their own copies of its rows."""
    await backend.database.write(datasets.delete, team, dataset_id)
