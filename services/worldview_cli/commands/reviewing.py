"""`worldview questions review`."""

from contextlib import suppress
from typing import Annotated

import typer

from worldview_cli import options, session
from worldview_cli.exits import reported, say
from worldview_cli.jobs import job_path
from worldview_cli.options import option
from worldview_cli.output.printing import plain, terminal
from worldview_client import Worldview
from worldview_core.access import Caller
from worldview_core.errors import ConflictError, InvalidInputError
from worldview_core.questions import Candidate, QuestionJob, Review

Job = Annotated[str, typer.Argument(help="A question job's id.")]


def review(
    job: Job,
    reviewer: Annotated[str | None, option(None, "NAME", "Who is reviewing, if no token says.")] = None,
    accept: Annotated[list[int] | None, option(None, "N", "Accept question N. Repeatable.", min=0)] = None,
    reject: Annotated[list[int] | None, option(None, "N", "Reject question N. Repeatable.", min=0)] = None,
    edit: Annotated[list[str] | None, option(None, "N=TEXT", "Reword question N. Repeatable.")] = None,
    data_dir: options.DataDir = None,
    server: options.Server = None,
) -> None:
    """Accept, edit or reject questions: those named or, one by one, all that await you."""
    with reported():
        given = [
            *((number, Review(reviewer=reviewer, action="accept")) for number in accept or []),
            *((number, Review(reviewer=reviewer, action="reject")) for number in reject or []),
            *(_edit(reviewer, each) for each in edit or []),
        ]

        def work(api: Worldview) -> None:
            caller = Caller.model_validate(api.connection.call("GET", "/v1/me"))
            name = caller.name if caller.personal else reviewer
            if name is None:
                raise InvalidInputError("Say who is reviewing, with --reviewer NAME.")
            if reviewer not in {None, name}:
                say(f"Reviewing as {name}, whose token this is.")
            for number, each in given:
                _send(api, job, number, each)
            if not given:
                _one_by_one(api, job, name)

        session.call(session.Place(server, data_dir, stored=True), work)


def candidates(api: Worldview, job: str, **filters: str) -> list[Candidate]:
    return list(api.connection.pages(Candidate, f"{job_path(QuestionJob, job)}/candidates", **filters))


def _edit(reviewer: str | None, given: str) -> tuple[int, Review]:
    number, _, text = given.partition("=")
    if not (number.isdecimal() and text):
        raise InvalidInputError("--edit takes a question's number and its new wording, as N=TEXT.")
    return int(number), Review(reviewer=reviewer, action="edit", question=text)


def _send(api: Worldview, job: str, number: int, given: Review) -> None:
    path = f"{job_path(QuestionJob, job)}/candidates/{number}/reviews"
    reviewed = api.connection.call("POST", path, json=given.model_dump())
    decision = reviewed["decision"]
    print(f"Question {number} is {'awaiting other reviewers' if decision == 'open' else decision}.")


def _one_by_one(api: Worldview, job: str, reviewer: str) -> None:
    waiting = candidates(api, job, reviewer=reviewer)
    print(f"Questions awaiting you: {len(waiting)}.")
    # Each review is stored as it is given, so the end of input loses nothing.
    with suppress(EOFError):
        for candidate in waiting:
            revision = _present(candidate)
            while True:
                try:
                    if given := _choice(reviewer, candidate, revision):
                        _send(api, job, candidate.position, given)
                    break
                except (InvalidInputError, ConflictError) as error:
                    say(f"Error: {error}")


def _present(candidate: Candidate) -> str | None:
    """Print a question with its reviews, and return its suggested revision, if any."""
    lines = [
        f"{each.reviewer}: {each.action}{f' ({each.note})' if each.note else ''}"
        for each in candidate.reviews
    ]
    validation = candidate.validation if candidate.question == candidate.original else None
    if validation:
        lines += [f"Validation: {validation.verdict}. {validation.rationale}"]
        lines += [
            f"  {each.criterion}: {each.rationale}" for each in validation.checks if each.verdict == "fail"
        ]
        lines += [f"Suggested: {validation.revision}"] * bool(validation.revision)
    else:
        lines += [f"Edited from: {candidate.original}"]
    heading = plain(f"\n{candidate.position}. [{candidate.category}] {candidate.question}", "bold")
    terminal().print(heading, *map(plain, lines), sep="\n")
    return validation.revision if validation else None


def _choice(reviewer: str, candidate: Candidate, revision: str | None) -> Review | None:
    offer = "[u]se the suggestion, " if revision else ""
    letter = input(f"[a]ccept, [e]dit, {offer}[r]eject, [s]kip or [q]uit? ").strip().lower()[:1]
    if letter in {"a", "r"}:
        return Review(
            reviewer=reviewer, action="accept" if letter == "a" else "reject", question=candidate.question
        )
    wording = input("New wording: ").strip() if letter == "e" else revision if letter == "u" else None
    if wording:
        return Review(reviewer=reviewer, action="edit", question=wording, seen=len(candidate.reviews))
    if letter == "q":
        raise EOFError
    if letter != "s":
        raise InvalidInputError("Type one of the letters in brackets.")
    return None
