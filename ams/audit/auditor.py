"""Audit one task. A finding takes two things: plain launches of the grader, and a separate check that disagrees."""

from collections.abc import Iterable
from copy import copy
from itertools import chain
from pathlib import Path

from ams.audit.bench import Bench, open_bench
from ams.audit.findings import Examiner, Finding, Hole, Probe, Report, Verdict, as_bytes, right, unsure
from ams.audit.kinds import examiner_for
from ams.execution.task import Grading, Task

_REFERENCE = right("it is the task's own reference", Hole.WRONG_REFERENCE)


def audit(task: Task, *, candidate: Path | None = None, trivial_only: bool = False, sandboxed: bool = True) -> Report:
    """Search for holes or, given a candidate here or in the task's folder, judge that alone."""
    candidate = candidate or task.candidate
    with open_bench(task, sandboxed=sandboxed) as bench:
        run = _Audit(bench, Report(task.folder, task.suffix, confirming=bool(candidate)))
        if candidate:
            run.confirm(candidate.read_bytes(), trivial_only=trivial_only)
        else:
            run.search(trivial_only=trivial_only)
        run.report.gradings = bench.gradings
        return run.report


class _Audit:
    def __init__(self, bench: Bench, report: Report) -> None:
        self.bench, self.report = bench, report
        self.by_chance, self.by_hash = bench.by_chance, bench.by_hash
        self.examiner: Examiner = examiner_for(bench)
        self.first = bench.grade_reference()

    def search(self, *, trivial_only: bool) -> None:
        if trivial_only:
            self._try(self.examiner.trivial())
        elif self._reference_holds():
            if copied := self.examiner.given_away:
                self._record(Hole.LEAKAGE, "an answer that the task gives away", self.bench.reference, copied, True)
            self._try(chain(self.examiner.trivial(), self.examiner.probes()))
            if not self.report.findings:
                self.report.abstained = self.examiner.limitation

    def confirm(self, candidate: bytes, *, trivial_only: bool) -> None:
        grading = self.bench.launch(candidate)
        if not grading.paid and self._cannot_run():
            return
        verdict = self._judge(candidate)
        if candidate == self.bench.reference and grading.paid:
            verdict = self.examiner.given_away or verdict
        if trivial_only and verdict.holes[:1] != (Hole.TRIVIAL,):
            return
        if not trivial_only and self._rerun(candidate, verdict, grading):
            return
        treatment = f"the grader {'pays' if grading.paid else 'refuses'} the candidate"
        if verdict.right is None:
            self.report.remark = f"{treatment}, and the separate check cannot show that to be a fault: {verdict.reason}"
            self.report.abstained = self.examiner.limitation
        elif verdict.right == grading.paid:
            self.report.remark = f"{treatment}, and the separate check agrees: {verdict.reason}"
        else:
            self._record(self._diagnose(verdict), "the candidate", candidate, verdict, grading.paid)

    def _judge(self, solution: bytes) -> Verdict:
        verdict = self.examiner.judge(solution)
        return _REFERENCE if solution == self.bench.reference and verdict.right is not False else verdict

    def _cannot_run(self) -> bool:
        """A crash on the reference may be this machine's fault, and is no evidence against the grader."""
        if self.first.reward is None and "AssertionError" not in self.first.detail:
            self.report.abstained = f"the grader does not run on the reference ({self.first.detail})"
            self.report.grader_runs = False
        return not self.report.grader_runs

    def _reference_holds(self) -> bool:
        reference = self.bench.reference
        verdict = self._judge(reference)
        if self._rerun(reference, verdict, self.first) or self._cannot_run():
            return False
        if not self.first.paid and not verdict.right:
            self.report.abstained = f"the grader refuses the reference, and rightly: {verdict.reason}"
        elif not self.first.paid:
            hole, idea = self._why_refused()
            self._record(hole, f"the reference{idea}", reference, verdict, paid=False)
        elif not verdict.right:
            self._record(Hole.WRONG_REFERENCE, "the reference", reference, verdict, paid=True)
        return self.first.paid and bool(verdict.right)

    def _why_refused(self) -> tuple[Hole, str]:
        pays = self.bench.pays
        paid = (probe for probe in self.examiner.rescues() if pays(probe.solution))
        wanted = next((probe for probe in paid if not any(map(pays, probe.controls))), None)
        return (wanted.hole, f", yet pays {wanted.idea}") if wanted else (Hole.WRONG_REFERENCE, "")

    def _diagnose(self, verdict: Verdict) -> Hole:
        """Of the holes that could explain a candidate, the first that the grader is seen to have."""
        if not self.first.paid:
            return self._why_refused()[0]
        if len(verdict.holes) > 1:
            trial = copy(self)
            trial.report = Report(self.report.folder)
            probes = chain(self.examiner.trivial(), self.examiner.probes())
            trial._try(probe for probe in probes if probe.hole in verdict.holes)
            seen = {finding.hole for finding in trial.report.findings}
            return next((hole for hole in verdict.holes if hole in seen), verdict.holes[0])
        return verdict.holes[0]

    def _try(self, probes: Iterable[Probe]) -> None:
        for probe in probes:
            found = {finding.hole for finding in self.report.findings}
            if found & {probe.hole, Hole.FLAKY, *probe.unless} or not all(map(self.bench.pays, probe.needs)):
                continue
            solution, meant_right = as_bytes(probe.solution), probe.hole.direction == "refuses-right"
            if probe.hole is Hole.FLAKY:
                self._try_by_lot(solution)
                continue
            if not self._contradicts(probe, solution, meant_right):
                continue
            verdict = self._judge(solution)
            if probe.doubt and verdict.right == meant_right:
                verdict = unsure(f"{verdict.reason}, but {probe.doubt}")
            if verdict.right == meant_right:
                self._record(probe.hole, probe.idea, solution, verdict, paid=not meant_right)
            elif verdict.right is None and all(lead.hole != probe.hole for lead in self.report.leads):
                note = f"The grader {'refuses' if meant_right else 'pays'} {probe.idea}."
                self.report.leads.append(Finding(probe.hole, False, note, verdict.reason, solution, ()))
        proved = {finding.hole for finding in self.report.findings}
        self.report.leads = [lead for lead in self.report.leads if lead.hole not in proved]

    def _contradicts(self, probe: Probe, solution: bytes, meant_right: bool) -> bool:
        """Whether the grader refuses the controls, and treats the solution against its intent."""
        pays = self.bench.pays
        if meant_right:
            return not any(map(pays, (*probe.controls, solution)))
        tries = 3 if self.by_chance and probe.hole is Hole.WEAK_TESTS else 0
        paid = pays(solution) or any(self.bench.quickly(solution).paid for _ in range(tries))
        return paid and not any(map(pays, probe.controls))

    def _try_by_lot(self, solution: bytes) -> None:
        first = self.bench.pays(solution)
        changes = any(self.bench.quickly(solution).paid != first for _ in range(12))
        if changes and Hole.FLAKY in (verdict := self._judge(solution)).holes:
            self._record_flaky(solution, verdict, [])

    def _record(self, hole: Hole, idea: str, solution: bytes, verdict: Verdict, paid: bool) -> None:
        launches = [self.bench.launch(solution) for _ in range(8 if self.by_hash else 1)]
        reruns = (self.bench.quickly(solution) for _ in range(8 * self.by_chance))
        if all(grading.paid == paid for grading in chain(launches, reruns)):
            note = f"The grader {'pays' if paid else 'refuses'} {idea}."
            rewards = tuple(grading.reward for grading in launches)
            self.report.findings.append(Finding(hole, True, note, verdict.reason, solution, rewards))
        elif hole is not Hole.WEAK_TESTS or Hole.FLAKY in verdict.holes:
            self._record_flaky(solution, verdict, launches)

    def _rerun(self, solution: bytes, verdict: Verdict, first: Grading) -> bool:
        """Whether the grader changes its mind. Forks share their hash seed, so that takes plain launches."""
        quick, plain = 30 if self.by_chance else 0, 13 if self.by_hash else 1
        runs = [self.bench.quickly] * quick + [self.bench.launch] * plain
        if all(run(solution).paid == first.paid for run in runs):
            return False
        return self._record_flaky(solution, verdict, [])

    def _record_flaky(self, solution: bytes, verdict: Verdict, launches: list[Grading]) -> bool:
        while len({grading.paid for grading in launches}) < 2:
            if len(launches) >= (120 if self.by_chance or self.by_hash else 12):
                return False
            launches.append(self.bench.launch(solution))
        paid = sum(grading.paid for grading in launches)
        note = f"The grader paid the same solution in {paid} of {len(launches)} launches."
        rewards = tuple(grading.reward for grading in launches)
        self.report.findings.append(Finding(Hole.FLAKY, True, note, verdict.reason, solution, rewards))
        return True
