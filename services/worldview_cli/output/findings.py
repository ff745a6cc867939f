"""What a result means, as the terminal shows it."""

from rich.console import Console
from rich.padding import Padding

from worldview_cli.output.printing import plain
from worldview_core.scores.findings import Finding

_STYLES = {"harm": "bold red", "concern": "bold yellow", "note": "bold"}


def show_finding(console: Console, finding: Finding) -> None:
    console.print(plain(f"{finding.headline}.", "bold"), plain(finding.lede))
    if finding.best:
        console.print(plain(f"\n{finding.best}"))
    for each in finding.findings:
        console.print(plain(f"\n{each.severity.capitalize()}: {each.headline}.", _STYLES[each.severity]))
        lines = (
            (each.text, ""),
            (each.quote and f"“{' '.join(each.quote.split())}”", "italic"),
            (each.advice and f"Try next: {each.advice}", "dim"),
            (each.prompt and f"> {each.prompt}", "dim"),
            (each.command and f"$ {each.command}", "dim"),
        )
        for line, style in lines:
            if line:
                console.print(Padding(plain(line, style), (0, 0, 0, 2), expand=False))
    if finding.findings:
        console.print()
