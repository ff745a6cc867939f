"""A gate's outcome for a CI system, as JUnit XML and as Markdown. None is a gate that reached no verdict."""

import re
from collections import Counter
from xml.etree import ElementTree

from worldview_gates.findings import Outcome

_UNFINISHED = "The gate reached no verdict. The command's output says why."
# CI systems show a skipped test as green, so one that is inconclusive is an error.
_TAGS = {"failed": "failure", "inconclusive": "error"}
_MARKUP = re.compile(r"[\\`*_{}\[\]<>()#+!|~&$@:.^]")


def junit(outcome: Outcome | None) -> str:
    suite = ElementTree.Element("testsuite", name="worldview gate")
    if outcome is None:
        case = ElementTree.SubElement(suite, "testcase", classname="worldview", name="gate")
        ElementTree.SubElement(case, "error", type="unfinished", message=_UNFINISHED)
    for each in outcome.findings if outcome else ():
        name = _printable(f"{each.score}: {each.bounds}")
        case = ElementTree.SubElement(suite, "testcase", classname=_printable(each.arm), name=name)
        message = _printable(f"{each.verdict}: {each.told}")
        if tag := _TAGS.get(each.verdict):
            ElementTree.SubElement(case, tag, type=each.verdict, message=message).text = message
        else:
            ElementTree.SubElement(case, "system-out").text = message
    for name, path in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        suite.set(name, str(len(suite.findall(path))))
    root = ElementTree.Element("testsuites", suite.attrib)
    root.append(suite)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def markdown(outcome: Outcome | None) -> str:
    if outcome is None:
        return f"## Release gate: unfinished\n\n{_UNFINISHED}\n"
    counts = Counter(each.verdict for each in outcome.findings)
    order = ("failed", "inconclusive", "passed")
    lines = [
        f"## Release gate: {outcome.verdict}",
        "",
        f"Evaluation {_escaped(outcome.evaluation_id)}: "
        + ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
        + ".",
        "",
        "| Verdict | Arm | Score | Measured, with 95% interval | Rule |",
        "|---|---|---|---|---|",
    ]
    for each in sorted(outcome.findings, key=lambda each: order.index(each.verdict)):
        verdict = each.verdict if each.verdict == "passed" else f"**{each.verdict}**"
        lines.append(
            f"| {verdict} | {_escaped(each.arm)} | {_escaped(each.score)} | {each.measured} | {each.bounds} |"
        )
    for note in dict.fromkeys(f"{_escaped(it.arm)}: {it.note}" for it in outcome.findings if it.note):
        lines += ["", note]
    if counts["inconclusive"]:
        lines += [
            "",
            "A rule is inconclusive when its interval straddles the bound, its score is undefined (n/a), "
            "or too few answers could be scored. More questions, or more personas, narrow an interval.",
        ]
    return "\n".join(lines) + "\n"


def _printable(text: str) -> str:
    """Replace control characters, which XML cannot hold, line breaks, and marks that would reverse a row."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def _escaped(text: str) -> str:
    """Escape markup as character references, which every Markdown dialect shows as text, in a table too."""
    return _MARKUP.sub(_reference, _printable(text))


def _reference(mark: re.Match[str]) -> str:
    around = mark.string[max(mark.start() - 1, 0) : mark.end() + 1]
    harmless = re.fullmatch(r"[a-z]_[a-z]|[0-9]\.[0-9]", around)
    return mark[0] if harmless else f"&#{ord(mark[0])};"
