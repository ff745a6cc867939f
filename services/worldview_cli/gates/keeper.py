"""Holding an evaluation to a gate's rules: what can be known beforehand, and then the verdict."""

from collections.abc import Iterator
from pathlib import Path

from worldview_cli.documents import read_toml
from worldview_cli.exits import Exit, say
from worldview_cli.gates.measures import Measures, fetched, opened
from worldview_cli.output import survey_tables, tables
from worldview_cli.output.destinations import writable
from worldview_cli.output.printing import write_file
from worldview_client import Worldview
from worldview_core.errors import InvalidInputError
from worldview_core.evaluations import Evaluation, EvaluationRequest
from worldview_core.inclusivity import QUESTION_SETS
from worldview_core.scores.audit import AuditResult
from worldview_core.scores.bases import Basis
from worldview_gates import summaries
from worldview_gates.baselines import Baseline
from worldview_gates.findings import Outcome, RuleResult
from worldview_gates.rules import SCORES, NoRegression, Rules, Threshold
from worldview_metrics.drift import Rule

_UNPAIRED = "The others could not be scored, here or in the baseline."
_EXITS = {"passed": Exit.DONE, "failed": Exit.GATE_FAILED, "inconclusive": Exit.GATE_INCONCLUSIVE}


class Gate:
    """With no file and no minimum there is no gate, and its steps do nothing."""

    def __init__(
        self, file: Path | None, junit: Path | None, summary: Path | None, min_entropy: float | None = None
    ) -> None:
        self._file = file
        self._junit, self._summary = (each and writable(each) for each in (junit, summary))
        self._wanted = file is not None or min_entropy is not None
        if (junit or summary) and not self._wanted:
            raise InvalidInputError("--junit and --summary need a gate: give --gate FILE.")
        self.outcome: Outcome | None = None
        # At once, so that a wrong path costs no call, and an earlier run's pass is never left standing.
        self._write()
        if min_entropy is not None and not 0 <= min_entropy <= 1:
            raise InvalidInputError("--min-entropy must be from 0 to 1.")
        rules = read_toml(file, Rules) if file else Rules.model_construct()
        flagged = [] if min_entropy is None else [Threshold(score="entropy", minimum=min_entropy)]
        self._thresholds, self._regressions = [*flagged, *rules.threshold], rules.no_regression
        # Read now, since the same command may save a new baseline in the old one's place.
        self._baselines = {
            str(rule.file): Baseline(str(rule.file), opened(file.parent / rule.file.expanduser()))
            for rule in self._regressions
            if file and rule.file
        }

    @property
    def stored(self) -> bool:
        """Whether it names a stored evaluation."""
        return any(rule.evaluation for rule in self._regressions)

    @property
    def status(self) -> Exit:
        if not self._wanted:
            return Exit.DONE
        return _EXITS[self.outcome.verdict] if self.outcome else Exit.FAILED

    def question_set(self, api: Worldview) -> str | None:
        """Return the bundled set that a baseline was made with, unless it is the default."""
        names = (self._baseline(api, each).question_set for each in self._regressions)
        return next((each for each in names if each in QUESTION_SETS[:-1]), None)

    def precheck(self, api: Worldview, request: EvaluationRequest) -> None:
        """Raises what would keep the gate from a verdict, before any call is spent."""
        if self._file is None:
            return
        try:
            basis = api.evaluations.basis(request)
        except InvalidInputError:
            # Submitting it will say the same. One that is resumed may have outlived its files.
            return
        self._check(api, basis)

    def decide(self, api: Worldview, evaluation: Evaluation) -> None:
        if not self._wanted:
            return
        measures = Measures(api, evaluation)
        self._check(api, measures.basis)
        self.outcome = Outcome(evaluation_id=evaluation.id, findings=list(self._findings(api, measures)))
        for each in self.outcome.findings:
            say(f"Gate {each.verdict} for {each.arm!r}: {each.told}.")
        if len(self.outcome.findings) > 1:
            say(f"The gate as a whole: {self.outcome.verdict}.")
        self._write()

    def _check(self, api: Worldview, basis: Basis) -> None:
        scores = SCORES[basis.kind]
        for rule in self._thresholds:
            if rule.score not in scores:
                raise InvalidInputError(
                    f"An evaluation of the kind {basis.kind} has no {rule.score}. Use: {', '.join(scores)}."
                )
            rule.cultures(basis)
            rule.arms.among(basis, f"The threshold on {rule.score}")
        for regression in self._regressions:
            self._baseline(api, regression).pairs(regression, basis)

    def _findings(self, api: Worldview, measures: Measures) -> Iterator[RuleResult]:
        basis, names = measures.basis, _arm_names(measures)
        for rule in self._thresholds:
            for at in rule.arms.among(basis, rule.score):
                for culture in rule.cultures(basis):
                    score = f"{rule.score} of {culture}" if culture else rule.score
                    found = measures.of(at, rule.score, culture)
                    finding = RuleResult.of(names[at], score, found, rule.minimum, rule.maximum)
                    yield finding.resting_on(*measures.coverage(at, rule.score))
        for regression in self._regressions:
            yield from _since(self._baseline(api, regression), regression, measures, names)

    def _baseline(self, api: Worldview, rule: NoRegression) -> Baseline:
        name = rule.evaluation or str(rule.file)
        if name not in self._baselines:
            self._baselines[name] = Baseline(name, fetched(api, name, bare=True))
        return self._baselines[name]

    def _write(self) -> None:
        for path, render in ((self._junit, summaries.junit), (self._summary, summaries.markdown)):
            # What is no plain file, such as /dev/stdout, cannot be written over, so it gets the verdict only.
            if path and (self.outcome or not (path.is_symlink() or path.is_fifo() or path.is_char_device())):
                write_file(path, render(self.outcome))


def _since(
    baseline: Baseline, rule: NoRegression, measures: Measures, names: list[str]
) -> Iterator[RuleResult]:
    """For each arm: the change in its primary score, and in any other harm that keeps it from passing."""
    pairs = baseline.pairs(rule, measures.basis)
    for before, after in pairs:
        changes = baseline.changes(before, measures.export, after, Rule(rule.least_effect, arms=len(pairs)))
        findings = []
        for each in changes.findings:
            culture = "" if each.culture is None else f" of {measures.basis.cultures[each.culture]}"
            score = f"change in {each.metric}{culture} since {baseline.name}"
            findings.append(RuleResult.of_change(names[after], score, each, rule.least_effect))
        yield findings[0].resting_on(changes.coverage, _UNPAIRED)
        yield from (each for each in findings[1:] if each.verdict != "passed")


def _arm_names(measures: Measures) -> list[str]:
    if isinstance(measures.result, AuditResult):
        return tables.arm_names(measures.result.arms)
    return [" / ".join(each) for each in survey_tables.name_parts(measures.result.arms)]
