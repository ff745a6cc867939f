"""The flags that cap or estimate what a command spends."""

from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

from worldview_cli import session
from worldview_cli.options import option
from worldview_cli.output.printing import print_json
from worldview_client import Worldview
from worldview_core.errors import InvalidInputError
from worldview_core.evaluations import EvaluationRequest

_PANEL = "Spending"
MaxCalls = Annotated[int | None, option(_PANEL, "N", "Stop after N model calls, retries included.")]
MaxTotalTokens = Annotated[int | None, option(_PANEL, "N", "Stop once N tokens are spent in all.")]
MaxCost = Annotated[float | None, option(_PANEL, "X", "Stop once X is spent, at the endpoints' prices.")]
Prices = Annotated[
    str | None, option(_PANEL, "IN,OUT", "Of a million tokens, at the servers given by URL.", "--prices")
]
DryRun = Annotated[bool, option(_PANEL, None, "Estimate calls, tokens and cost; call nothing.", "--dry-run")]


def prices(given: str | None) -> dict[str, float]:
    try:
        return (
            dict(zip(("input_price", "output_price"), map(float, given.split(",")), strict=True))
            if given
            else {}
        )
    except ValueError:
        raise InvalidInputError(
            "--prices takes two numbers, for input and output, as in 0.15,0.60."
        ) from None


def dry_run(
    place: session.Place, request: Callable[[Worldview], EvaluationRequest], as_json: bool
) -> NoReturn:
    found = session.call(place, lambda api: api.evaluations.estimate(request(api)))
    if as_json:
        print_json(found)
    else:
        calls = found.calls
        print(f"Calls: about {calls.expected:,} (from {calls.least:,} to {calls.most:,}, without retries)")
        print(f"Tokens: about {found.input_tokens:,} in and {found.output_tokens:,} out")
        print("Cost: unknown without --prices" if found.cost is None else f"Cost: about {found.cost:,.4f}")
        if found.outlook:
            print(found.outlook)
        for each in found.warnings:
            print(f"! {each}")
        print("Assuming:", *found.assumptions, sep="\n- ")
    raise typer.Exit
