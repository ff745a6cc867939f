"""Tables for a terminal. Users' and models' text is added as plain text, never as markup."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from worldview_core.errors import InvalidInputError
from worldview_core.jobs import ArmCost
from worldview_core.scores.figures import number


class _Terminal(Console):
    def on_broken_pipe(self) -> None:
        """Go on when a reader such as `head` leaves: files must still be written, and a gate decided."""
        with suppress(SystemExit):
            super().on_broken_pipe()


def terminal() -> Console:
    console = _Terminal()
    return console if console.is_terminal else _Terminal(width=120)


def print_json(document: BaseModel) -> None:
    try:
        print(document.model_dump_json(indent=2, ensure_ascii=True), flush=True)
    except BrokenPipeError:
        terminal().on_broken_pipe()


def write_file(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InvalidInputError(f"Cannot write {path}: {error.strerror}.") from None


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, ".3f")


def table(title: str, headings: list[str], rows: Iterable[list[str]], *, words: int = 1) -> Table:
    """Build a table whose first `words` columns are text. Those fold when narrow; numbers stay whole."""
    made = Table(
        title=plain(title, "bold"),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        padding=(0, 0, 0, 1),
    )
    for index, heading in enumerate(headings):
        numeric = index >= words
        made.add_column(
            plain(heading), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
        )
    for row in rows:
        made.add_row(*map(plain, row))
    return made


def costs_table(names: Sequence[str], costs: Sequence[ArmCost | None]) -> Table:
    rows = [
        [
            name,
            f"{cost.calls:,}",
            f"{cost.calls / cost.answers:.1f}",
            number(cost.input_tokens, ","),
            number(cost.output_tokens, ","),
            number(cost.median_seconds),
            number(cost.p95_seconds),
        ]
        for name, cost in zip(names, costs, strict=True)
        if cost
    ]
    headings = [
        "Arm",
        "Calls",
        "per\nanswer",
        "Tokens\nin",
        "Tokens\nout",
        "Median\nseconds",
        "95th\npercentile",
    ]
    return table("Cost of the answers", headings, rows)


def warning(text: str) -> Text:
    return plain(f"! {text}", "yellow")


def plain(text: str, style: str = "") -> Text:
    """Return the text without markup, and with control characters replaced so it cannot drive a terminal."""
    return Text("".join(each if each.isprintable() or each in "\n\t" else "\ufffd" for each in text), style)
