"""A gate from the command line: its file, its verdicts on the terminal, and its exit status."""

from functools import partial
from pathlib import Path

from worldview_cli.documents import read_toml
from worldview_cli.exits import Exit, say
from worldview_cli.output.destinations import writable
from worldview_cli.output.printing import write_file
from worldview_client import Worldview
from worldview_core.errors import InvalidInputError
from worldview_core.evaluations import Evaluation, EvaluationRequest
from worldview_core.inclusivity import QUESTION_SETS
from worldview_gates import gate, summaries
from worldview_gates.baselines import Baseline
from worldview_gates.findings import Outcome
from worldview_gates.rules import Rules, Threshold
from worldview_metrics import exports
from worldview_runtime.scratch import unnamed_file

_EXITS = {"passed": Exit.DONE, "failed": Exit.GATE_FAILED, "inconclusive": Exit.GATE_INCONCLUSIVE}


class Gate:
    """A command's release gate. With no file and no minimum there is none, and its steps do nothing."""

    def __init__(
        self, file: Path | None, junit: Path | None, summary: Path | None, min_entropy: float | None = None
    ) -> None:
        self._file = file
        self._junit, self._summary = (each and writable(each) for each in (junit, summary))
        self._wanted = file is not None or min_entropy is not None
        if (junit or summary) and not self._wanted:
            raise InvalidInputError("--junit and --summary need a gate: give --gate FILE.")
        self.outcome: Outcome | None = None
        # Write at once, so that a wrong path costs no call and an earlier run's pass is never left standing.
        self._write()
        if min_entropy is not None and not 0 <= min_entropy <= 1:
            raise InvalidInputError("--min-entropy must be from 0 to 1.")
        self._rules = read_toml(file, Rules) if file else Rules.model_construct()
        if min_entropy is not None:
            self._rules.threshold = [Threshold(score="entropy", minimum=min_entropy), *self._rules.threshold]
        # Read now, since the same command may save a new baseline in the old one's place.
        self._files = {
            str(rule.file): Baseline(str(rule.file), _opened(file.parent / rule.file.expanduser()))
            for rule in self._rules.no_regression
            if file and rule.file
        }
        self._gate: gate.Gate | None = None

    @property
    def stored(self) -> bool:
        """Whether a rule names a stored evaluation."""
        return any(rule.evaluation for rule in self._rules.no_regression)

    @property
    def status(self) -> Exit:
        if not self._wanted:
            return Exit.DONE
        return _EXITS[self.outcome.verdict] if self.outcome else Exit.FAILED

    def question_set(self, api: Worldview) -> str | None:
        """Return the bundled set that a baseline was made with, unless it is the default."""
        names = (self._on(api).baseline(each).question_set for each in self._rules.no_regression)
        return next((each for each in names if each in QUESTION_SETS[:-1]), None)

    def precheck(self, api: Worldview, request: EvaluationRequest) -> None:
        """Raise what would keep the gate from a verdict, before any call is spent."""
        if self._file is None:
            return
        try:
            basis = api.evaluations.basis(request)
        except InvalidInputError:
            # Submitting it will say the same. One that is resumed may have outlived its files.
            return
        self._on(api).check(basis)

    def decide(self, api: Worldview, evaluation: Evaluation) -> None:
        if not self._wanted:
            return
        self.outcome = self._on(api).decide(evaluation)
        for each in self.outcome.findings:
            say(f"Gate {each.verdict} for {each.arm!r}: {each.told}.")
        if len(self.outcome.findings) > 1:
            say(f"The gate as a whole: {self.outcome.verdict}.")
        self._write()

    def _on(self, api: Worldview) -> gate.Gate:
        self._gate = self._gate or gate.Gate(self._rules, partial(_fetched, api), self._files)
        return self._gate

    def _write(self) -> None:
        for path, render in ((self._junit, summaries.junit), (self._summary, summaries.markdown)):
            # What is no plain file, such as /dev/stdout, cannot be written over, so it gets the verdict only.
            if path and (self.outcome or not (path.is_symlink() or path.is_fifo() or path.is_char_device())):
                write_file(path, render(self.outcome))


def _fetched(api: Worldview, evaluation_id: str, bare: bool) -> exports.Export:
    with unnamed_file() as (file, path):
        file.writelines(api.evaluations.exported(evaluation_id, bare=bare, respondents=not bare))
        file.flush()
        return _opened(path)


def _opened(path: Path) -> exports.Export:
    try:
        return exports.read(path)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
