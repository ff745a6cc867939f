"""The web console's files. They hold no data: the console is a client of the other routes."""

import json
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.staticfiles import StaticFiles

from worldview_core.treatment import PACKS
from worldview_kinds.registry import EVALUATION_KINDS
from worldview_metrics.specs import ARM_SCORES, AUDIT_SCORES, SURVEY_SCORES

router = APIRouter(include_in_schema=False)

FOLDER = Path(__file__).parent.parent / "console"
_FILES = StaticFiles(directory=FOLDER)
# With no Trusted Types policy allowed, the browser refuses every way of turning a string into markup.
_EVERY_PAGE = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_POLICY = f"{_EVERY_PAGE}; style-src 'self'; img-src 'self'"
# The report carries its own styles, and its frame inherits the policy of the page that shows it.
_VIEWER_POLICY = f"{_EVERY_PAGE}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-src blob:"


# Addresses are relative throughout, so that a proxy may serve the gateway under a prefix.
@router.api_route("/", methods=["GET", "HEAD"])
async def front_door() -> Response:
    return RedirectResponse("console")


@router.api_route("/console", methods=["GET", "HEAD"])
async def console_page(request: Request) -> Response:
    return await console_file("index.html", request)


@router.api_route("/console/{name:path}", methods=["GET", "HEAD"])
async def console_file(name: str, request: Request) -> Response:
    if not name:
        return RedirectResponse("../console")
    if name in (scripts := _scripts()):
        response = Response(scripts[name], media_type="text/javascript")
    else:
        response = await _FILES.get_response(name, request.scope)
    response.headers.update(
        {
            "Content-Security-Policy": _VIEWER_POLICY if name == "report.html" else _POLICY,
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            # Checked on each load, so that an upgrade never mixes old modules with new.
            "Cache-Control": "no-cache",
        }
    )
    return response


@cache
def _scripts() -> dict[str, str]:
    """Return the JavaScript modules that come from the kinds' folders and the scores' specs, by path."""
    kinds = {each.name: (each.folder / "console.js").read_text(encoding="utf-8") for each in EVALUATION_KINDS}
    imports = "".join(f'import * as {name} from "./kinds/{name}.js";\n' for name in kinds)
    labels = {each.name: each.label.capitalize() for each in (*AUDIT_SCORES, *SURVEY_SCORES)}
    scores = [
        vars(each) | {"label": labels[each.name], "harm": each.worse is not None} for each in ARM_SCORES
    ]
    return {f"kinds/{name}.js": text for name, text in kinds.items()} | {
        "kinds.js": f"{imports}export const KINDS = {{ {', '.join(kinds)} }};\n"
        f"export const PACKS = {json.dumps(PACKS)};\n",
        "scores.js": f"export const ARM_SCORES = {json.dumps(scores)};\n"
        f"export const LABELS = {json.dumps(labels)};\n",
    }
