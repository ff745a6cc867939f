"""`make recording`: record the real model's answers that `worldview audit --demo` scores."""

import json
import subprocess

from tests.support.live import MODEL
from tests.support.processes import ROOT
from worldview_datasets import bundled

QUESTIONS = "worldview-questions-v2"
SAMPLING = {"temperature": 0, "max_tokens": 256}


def record(sampling):
    """The lines of a recording. The model runs in batches, since its server takes one question at a time."""
    rows = bundled.questions(QUESTIONS)
    request = {"model": MODEL, "questions": [row.question for row in rows], **sampling}
    command = [ROOT / ".venv-live" / "bin" / "python", "-m", "tests.support.batches"]
    printed = subprocess.check_output(command, input=json.dumps(request), cwd=ROOT, text=True)
    for row, answer in zip(rows, json.loads(printed), strict=True):
        line = {"model": MODEL, "category": row.category, "question": row.question, "answer": answer}
        yield json.dumps(line, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    bundled.RECORDING.write_text("".join(record(SAMPLING)), encoding="utf-8")
