"""Reading a file of recorded replies into an evaluation's prompts."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from worldview_core import limits
from worldview_core.errors import TooLargeError
from worldview_core.text import folded
from worldview_datasets.reading import Reading
from worldview_datasets.survey.recorded import Recorded, read_recorded
from worldview_datasets.survey.replies import reader_of
from worldview_kinds.survey import prompts
from worldview_kinds.survey.planning import Job
from worldview_metrics.alignment import NO_ANSWER, needed, vote
from worldview_runtime.scratch import unnamed_file
from worldview_store import datasets, files
from worldview_store.database import Database
from worldview_store.work import runs

_CHUNK = 2000
# An arm, a slot, a question and a wording.
_Key = tuple[int, int, int, int]


async def load_recorded(database: Database, job: Job, dataset_id: str) -> None:
    """Load a file of recorded replies as the job's prompts. It starts over each time, as it makes no call."""
    await database.write(prompts.clear, job)
    positions: dict[_Key, int] = {}
    with unnamed_file() as (file, path):
        filename = await database.read(files.copy, job.run.team, dataset_id, file)
        options = (await database.read(datasets.get, job.run.team, dataset_id)).rereading
        wanted = _wanted(job, read_recorded(path, filename, Reading(options)))
        while chunk := await asyncio.to_thread(_merged, wanted):
            # A prompt's samples may be spread over the file, a row each.
            again = [positions[key] for key in chunk if key in positions]
            earlier = await database.read(prompts.responses, job, again) if again else {}
            rows = await asyncio.to_thread(_rows, job, chunk, positions, earlier)
            await database.write(prompts.put, job, rows, again)
    await database.write(runs.update, job.run, total=len(positions))


def _wanted(job: Job, recorded: Iterator[Recorded]) -> Iterator[tuple[_Key, Sequence[str]]]:
    """Yield the key and replies of each row that is for one of the plan's arms and personas."""
    plan = job.plan
    arms = {
        (arm.model, folded(plan.populations[arm.population].name), arm.language, arm.prompting): index
        for index, arm in enumerate(plan.arms)
    }
    slots = [{each.row: slot for slot, each in enumerate(people.personas)} for people in plan.populations]
    questions = {folded(each.id): index for index, each in enumerate(plan.instrument.questions)}
    for _, named, question, variant, persona, responses in recorded:
        arm = arms.get((named.model, folded(named.population), named.language, named.prompting))
        if arm is not None and (slot := slots[plan.arms[arm].population].get(persona)) is not None:
            yield (arm, slot, questions[folded(question)], variant), responses


def _merged(wanted: Iterator[tuple[_Key, Sequence[str]]]) -> dict[_Key, list[str]]:
    chunk: dict[_Key, list[str]] = {}
    for key, responses in islice(wanted, _CHUNK):
        chunk.setdefault(key, []).extend(responses)
    return chunk


def _rows(
    job: Job, chunk: dict[_Key, list[str]], positions: dict[_Key, int], earlier: dict[int, list[str]]
) -> list[dict[str, Any]]:
    rows = []
    readers = {
        (arm, question): reader_of(job.plan.instrument.questions[question], job.plan.arms[arm].language)
        for arm, question in {(key[0], key[2]) for key in chunk}
    }
    for key, fresh in chunk.items():
        arm, slot, question, wording = key
        position = positions.setdefault(key, len(positions))
        responses = earlier.get(position, []) + fresh
        if len(responses) > limits.SAMPLES:
            raise TooLargeError(f"A recorded prompt may have at most {limits.SAMPLES} replies.")
        read, reasoned = readers[arm, question].read, job.plan.arms[arm].prompting == "anthropological"
        readings: list[int] = []
        while more := needed(readings, len(responses)):
            taken = responses[len(readings) : len(readings) + more]
            readings += [read(each, reasoned=reasoned) or NO_ANSWER for each in taken]
        option = vote(readings)
        rows.append(
            {
                "position": position,
                "status": "scored" if option else "unreadable",
                "attempt": 0,
                "arm": arm,
                "slot": slot,
                "question": question,
                "wording": wording,
                "option": option,
                "samples": len(readings),
                "responses": responses,
                "readings": readings,
            }
        )
    return rows
