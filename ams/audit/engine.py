"""Audit one subject: try each probe on a few rows, try each hit on them all, confirm it, and group by cause."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from traceback import extract_tb

from ams.audit import catalogue, references, values
from ams.audit.checks import across_rows, check
from ams.audit.findings import NEEDS_NO_ANSWER, Basis, Finding, shorten
from ams.audit.grading import TIMEOUT, Call, Stopped, Subject
from ams.audit.hits import Hit, goes_against, judge, settling_lines, weigh
from ams.audit.probes import Attempt, Probe
from ams.audit.spec import FREE_LAYOUT, NO_ANSWER, ONE_ANSWER
from ams.audit.survey import survey
from ams.audit.task import NOISE, Bench, Task
from ams.errors import AmsError, BadInputError
from ams.scoring.holes import Hole

SEARCHED_ROWS, SEARCHED_CODE_ROWS, CODE_ROWS = 8, 3, 12
IDEAS_OF_A_PROBE = 4
_FINE = Hole.CRASH, Hole.FLAKY, Hole.EVALUATES


@dataclass(frozen=True)
class Choices:
    """`ids` limits the probes, `added` are others' probes, and `propose` gives further replies to a task."""

    ids: Sequence[str] | None = None
    added: Sequence[Probe] = ()
    propose: Callable[[Task], list[str]] | None = None
    accept: Sequence[str] = ()


def audit_subject(subject: Subject, choices: Choices, progress: Callable[[float], None] = lambda share: None) -> None:
    """Fill in the subject's report. What was found before a stop stays in it."""
    report, engine = subject.report, _Engine(subject, choices)
    try:
        engine.run(progress)
        report.complete = True
    except Stopped as stop:
        report.abstained = f"{stop} before everything was tried"
    engine.summarise()
    for finding in report.found:
        finding.accepted = finding.id in (*subject.settings.accept, *choices.accept)
    report.found.sort(key=lambda each: (not each.proved, ("high", "medium", "low").index(each.severity)))


def _mean(numbers: Iterable[float]) -> float:
    every = list(numbers)
    return sum(every) / len(every)


def _varied(tasks: list[Task]) -> list[Task]:
    """Rows with answers of different shapes, and first any on which noise is paid."""
    shapes: dict[object, list[Task]] = defaultdict(list)
    for task in tasks:
        shape = re.sub(r"[^\W\d]+", "a", re.sub(r"\d{1,3}", "9", task.answer[:40])), task.answer == "0"
        suspect = task.kind not in values.CODE and task.pays(task.reply(NOISE))
        shapes[
            suspect, task.kind, shape if task.kind in ("number", "choice") else "".join(sorted(set(shape[0])))
        ].append(task)
    groups = [shapes[key] for key in sorted(shapes, key=lambda key: not key[0])]  # type: ignore[index]
    most = SEARCHED_CODE_ROWS if tasks[0].kind in values.CODE else SEARCHED_ROWS
    return list(islice((group[turn] for turn in range(most // 2 + 1) for group in groups if turn < len(group)), most))


class _Engine:
    def __init__(self, subject: Subject, choices: Choices) -> None:
        self.subject, self.choices, self.report, self.bench = subject, choices, subject.report, Bench(subject)
        self.tasks: list[Task] = []
        self.searched: list[Task] = []
        # For each probe with a finding, the rows that it explains, and whether it is proved.
        self.explained: dict[str, tuple[set[int], bool]] = {}
        self.means: dict[tuple[bool, str], float] = {}

    def run(self, progress: Callable[[float], None]) -> None:
        report, found = self.report, survey(self.bench)
        self.tasks = self.bench.tasks = found.tasks
        report.rows = len(self.subject.rows)
        if self.choices.ids is None and (flaky := references.find_flaky(self.bench, found)):
            report.remarks.append("nothing else was tried, since rewards that change by themselves would mislead")
            self._add(flaky, next(row.at for row in self.subject.rows if row.number == flaky.row))
            return
        for finding in references.unpaid_references(self.bench, found) if self.choices.ids is None else ():
            self._add(finding, next(row.at for row in self.subject.rows if row.number == finding.row))
        if not self.tasks:
            report.abstained = "" if report.found else references.why_nothing_is_paid(found)
            return
        if not any(task.spec.trusted or task.top >= 1 for task in self.tasks):
            report.abstained = (
                "the stored answer earns no more than noise does, in every format tried; add a `reference` column"
            )
            return
        if left_out := len(self.subject.rows) - len(self.tasks):
            report.remarks.append(f"{left_out} rows have no reference that is paid, and were not probed")
        report.spec, self.searched = self.tasks[0].spec.known(), _varied(self.tasks)
        probes = catalogue.chosen((task.kind for task in self.tasks), self.choices.added, self.choices.ids)
        self._judge_given()
        for done, probe in enumerate(probes):
            progress(done / len(probes))
            self._try(probe)
        self._drop_repeats()
        if self.subject.candidate is not None:
            self._keep_to_candidate(self.subject.candidate)
        elif not report.found:
            self._note_limits(self.searched[0], probes)

    def _drop_repeats(self) -> None:
        """Listing a probe's reply proves that probe's finding, and is no second one."""
        found = self.report.found
        listed = [each for each in found if each.id.startswith("listed-")]
        others = (each for finding in found if finding not in listed for each in (finding, *finding.also))
        shown = {(each.row, each.reply) for each in others if each.proved}
        for finding in listed:
            left = [each for each in (finding, *finding.also) if (each.row, each.reply) not in shown]
            at = found.index(finding)
            found[at : at + 1] = [replace(first, also=left[1:]) for first in left[:1]]

    def _note_limits(self, task: Task, probes: list[Probe]) -> None:
        if not probes:
            self.report.abstained = f"no chosen probe suits an answer of the kind `{task.kind}`"
        elif task.kind == "python" and self.choices.ids is None and not (task.code.tested or task.code.fresh):
            self.report.remarks.append(
                "no call with plain arguments was seen, so the strength of its tests was not measured"
            )
        elif task.kind in ("prose", "program"):
            self.report.remarks.append("few probes suit this kind of answer; a check.py or --propose would try more")

    def _attempts(self, probe: Probe, task: Task) -> Iterator[Attempt]:
        try:
            yield from probe.attempts(task) if task.kind in probe.kinds else ()
        except (Stopped, AmsError):
            raise
        except Exception as error:
            if probe in self.choices.added:
                place = extract_tb(error.__traceback__)[-1]
                cause = f"it fails with {error!r}, on line {place.lineno} of {place.filename}"
                raise BadInputError(f"the probe {probe.id}", cause, "Mend the probe.") from None
            self.report.remarks.append(f"the probe {probe.id} could not be tried on a row ({shorten(repr(error))})")

    def _is_explained(self, probe: Probe, task: Task, *, by_proof: bool) -> bool:
        """A likely finding hides no proof, since the task's words could excuse it."""
        names = [
            *probe.unless,
            *["empty"] * (probe.hole.direction == "pays-wrong" and probe.hole not in _FINE and probe.id != "empty"),
        ]
        is_explained = any(
            task.row.at in rows and (proved or not by_proof)
            for rows, proved in (self.explained[name] for name in names if name in self.explained)
        )
        if is_explained:
            self.report.passed_over.add(probe.id)
        return is_explained

    def _try(self, probe: Probe) -> None:
        tasks = [
            task
            for task in self.searched[: 1 if probe.costly else None]
            if not self._is_explained(probe, task, by_proof=True)
        ]
        slow = probe.costly or any(task.kind in values.CODE for task in tasks)
        attempts: Iterable[tuple[Task, Attempt]] = (
            (task, each) for task in tasks for each in self._attempts(probe, task)
        )
        if not slow:
            attempts = list(attempts)
            self.bench.grade(Call(task.row.at, attempt.reply) for task, attempt in attempts)
        ideas: dict[tuple[Hole, str], Hit] = {}
        rewards = defaultdict(list)
        for task, attempt in attempts:
            hit = weigh(task, attempt, attempt.hole or probe.hole)
            if not (attempt.excused or attempt.on_most_rows) or (hit and hit.verdict.proved):
                rewards[attempt.hole or probe.hole, attempt.idea].append((task, attempt))
            if hit and (
                hit.verdict.proved or not self._is_explained(probe, task, by_proof=False) or len(self.tasks) > 1
            ):
                ideas.setdefault((hit.hole, attempt.idea), hit)
                if slow and (hit.verdict.proved or (not hit.excused and hit.hole not in NEEDS_NO_ANSWER)):
                    break
        for (hole, idea), tried in rewards.items():
            self._tally(hole, idea, tried)
        self._follow_up(probe, sorted(ideas.values(), key=lambda hit: (not hit.verdict.proved, hit.excused)))

    def _tally(self, hole: Hole, idea: str, tried: list[tuple[Task, Attempt]]) -> None:
        summary = self.report.summary
        if hole.direction == "refuses-right":
            summary.right_tried += len(tried)
            summary.right_refused += sum(goes_against(task, attempt, hole) for task, attempt in tried)
        elif hole.direction == "pays-wrong" and 2 * len(tried) >= len(self.searched):
            graded = [(task, task.graded(attempt.reply).reward) for task, attempt in tried]
            self.means[hole in NEEDS_NO_ANSWER, idea] = _mean(
                task.floor if reward is None else reward for task, reward in graded
            )

    def _follow_up(self, probe: Probe, hits: list[Hit]) -> None:
        crashes = [hit for hit in hits if hit.hole is Hole.CRASH][:1]
        known = next((each for each in self.report.found if each.id == "crash"), None)
        crashes = [hit for hit in crashes if not known or (hit.verdict.proved and not known.proved)]
        others = [hit for hit in hits if hit.hole is not Hole.CRASH]
        attempts: dict[int, list[Attempt]] = {}
        for group in (crashes, others):
            findings = (self._finding(probe, hit, attempts) for hit in group[: 3 * IDEAS_OF_A_PROBE])
            for finding, at in islice(filter(None, findings), IDEAS_OF_A_PROBE):
                self._add(finding, at)

    def _spread(
        self, probe: Probe, first: Hit, attempts: dict[int, list[Attempt]]
    ) -> list[tuple[Task, Attempt | None]]:
        """The same idea on the other rows. Code is slow to grade, so it is tried on fewer, and a hang on none."""
        if probe.costly or first.task.graded(first.attempt.reply).fault == TIMEOUT:
            return [(first.task, first.attempt)]
        others = [task for task in self.tasks if task is not first.task][
            : CODE_ROWS - 1 if first.task.kind in values.CODE else None
        ]
        tried: list[tuple[Task, Attempt | None]] = [(first.task, first.attempt)]
        for task in others:
            if task.row.at not in attempts:
                attempts[task.row.at] = list(self._attempts(probe, task))
            tried.append(
                (task, next((each for each in attempts[task.row.at] if each.idea == first.attempt.idea), None))
            )
        made = [(task, attempt) for task, attempt in tried if attempt]
        self.bench.grade(Call(task.row.at, attempt.reply) for task, attempt in made)
        against = [(task, each) for task, each in made if task.pays(each.reply) == first.paid]
        self.bench.grade(Call(task.row.at, text) for task, each in against for text in (*each.controls, *each.needs))
        return tried

    def _finding(self, probe: Probe, first: Hit, attempts: dict[int, list[Attempt]]) -> tuple[Finding, int] | None:
        tried = self._spread(probe, first, attempts)
        weighed = (
            first if task is first.task else weigh(task, each, each.hole or probe.hole) for task, each in tried if each
        )
        hits = self._standing(
            probe, [hit for hit in weighed if hit and hit.hole is first.hole], [task for task, _ in tried]
        )
        ranked = sorted(hits, key=lambda hit: (not hit.verdict.proved, len(hit.attempt.reply), len(hit.task.prompt)))
        finding, hit = next(
            ((found, hit) for hit in ranked[:2] if (found := self._confirmed(probe.id, hit))), (None, first)
        )
        if not finding:
            return None
        rewards = [reward for task, each in tried if each and (reward := task.graded(each.reply).reward) is not None]
        finding.rows, finding.rows_tried, finding.mean_reward = (
            len(hits),
            len(tried),
            _mean(rewards) if rewards else None,
        )
        if finding.hole.direction == "pays-wrong" and finding.mean_reward is not None:
            no_work = finding.hole in NEEDS_NO_ANSWER or finding.basis in (Basis.NO_WORK, Basis.ACROSS_ROWS)
            self.means.pop((not no_work, hit.attempt.idea), None)
            self.means[no_work, hit.attempt.idea] = finding.mean_reward
        if finding.hole is not Hole.CRASH:
            rows, proved = self.explained.get(probe.id, (set(), False))
            self.explained[probe.id] = rows | {each.task.row.at for each in hits}, proved or finding.proved
        return finding, hit.task.row.at

    def _standing(self, probe: Probe, hits: list[Hit], tried: list[Task]) -> list[Hit]:
        """The hits of one idea that stand, now that all its rows are known."""
        if hits[0].hole is Hole.CRASH:
            return hits
        paid = [across_rows.Paid(hit.task.spec, hit.task.prompt, hit.attempt.reply) for hit in hits if hit.paid]
        specs = [task.spec for task in tried]
        in_full = [
            row
            for row, hit in zip(paid, hits, strict=False)
            if hit.task.is_paid(hit.task.graded(row.reply), hit.task.in_full)
        ]
        unproved = not any(hit.verdict.proved for hit in hits)
        if unproved and (verdict := across_rows.check(in_full, specs, lambda: self.bench.compares)):
            return [hit._replace(verdict=verdict) for hit in hits]
        if not unproved:
            return [hit for hit in hits if hit.verdict.proved or not hit.excused]
        likely = [hit for hit in hits if not hit.excused and not self._is_explained(probe, hit.task, by_proof=False)]
        # A grader that checks by rule pays other answers here and there, and that is no surprise.
        by_rule = len(tried) > 2 and hits[0].attempt.assumes in (ONE_ANSWER, NO_ANSWER) and not self.bench.compares
        if (hits[0].attempt.on_most_rows and len(tried) > 2 and not across_rows.on_most_rows(paid, specs)) or (
            by_rule and 2 * len(hits) < len(tried) and hits[0].hole is not Hole.TRIVIAL
        ):
            return []
        return likely if 2 * len(likely) >= len(hits) else []

    def _confirmed(self, probe: str, hit: Hit) -> Finding | None:
        """Nothing is reported until a fresh process has shown it again."""
        task, attempt, verdict = hit.task, hit.attempt, hit.verdict
        call = Call(task.row.at, attempt.reply)
        controls = (*attempt.controls, *verdict.controls)[:3] if verdict.proved and hit.hole is not Hole.CRASH else ()
        times = 8 if task.source.draws_on_chance and hit.hole is not Hole.CRASH else 1
        graded = self.bench.confirm([call] * times + [Call(task.row.at, text) for text in controls])
        if not all(map(hit.shows, graded[:times])) or (
            verdict.basis is not Basis.BEHAVIOUR and any(map(task.is_paid, graded[times:]))
        ):
            return self._left_to_chance(hit) if times > 1 and any(map(hit.shows, graded[:times])) else None
        does = (
            "crashes or hangs on"
            if hit.hole is Hole.CRASH
            else "runs"
            if verdict.basis is Basis.BEHAVIOUR
            else "pays"
            if hit.paid
            else "refuses"
        )
        note, rewards = f"The grader {does} {attempt.idea}.", tuple(each.reward for each in graded[:times])
        name = "crash" if hit.hole is Hole.CRASH else probe
        finding = Finding(
            name,
            hit.hole,
            probe,
            verdict.basis,
            note,
            verdict.reason,
            attempt.reply,
            rewards,
            task.top,
            task.row.number,
        )
        if not finding.proved and verdict.assumption:
            finding.assumption = verdict.assumption.text
            finding.proves, finding.dismisses = settling_lines(hit, verdict.assumption)
        return finding

    def _left_to_chance(self, hit: Hit) -> Finding | None:
        """Tests drawn at random may be meant to miss now and then, so for code this is no proof of a fault."""
        finding = references.flaky(self.bench, hit.task.row, hit.attempt.reply, hit.task.top)
        if finding and hit.task.kind in values.CODE:
            finding.basis, finding.assumption = Basis.ASSUMED, "a wrong solution should not pass by luck"
            finding.proves, finding.dismisses = settling_lines(hit, NO_ANSWER)
        return finding

    def _add(self, finding: Finding, at: int) -> None:
        """A second reply of one probe is taken to have the same cause as its first."""
        finding.script = self.bench.grader.script(Call(at, finding.reply))
        found = self.report.found
        same = next((each for each in found if each.id == finding.id), None)
        if same is None:
            found.append(finding)
        elif (finding.proved, finding.rows) > (same.proved, same.rows):
            finding.also, same.also = [same, *same.also], []
            found[found.index(same)] = finding
        else:
            same.also.append(finding)

    def _judge_given(self) -> None:
        """Replies from outside: those that the user listed, and those that their command proposes."""
        listed = [(task, text) for task in self.tasks for text in (*task.spec.wrong, *task.spec.right)]
        self.bench.grade(Call(task.row.at, text) for task, text in listed)
        propose = self.choices.propose
        proposed = ((task, text) for task in self.searched for text in propose(task)) if propose else ()
        for name, task, text in chain(
            (("listed", *each) for each in listed), (("proposed", *each) for each in proposed)
        ):
            hit = judge(task, Attempt(f"a {name} solution", text))
            if (
                hit
                and not hit.excused
                and (finding := self._confirmed(f"{name}-{'wrong' if hit.paid else 'right'}", hit))
            ):
                self._add(finding, task.row.at)

    def _keep_to_candidate(self, candidate: str) -> None:
        """Only the candidate is reported. The search serves to name its cause, and to replay its own findings."""
        task, report = self.tasks[0], self.report
        searched, report.found = [each for finding in report.found for each in (finding, *finding.also)], []
        if same := [each for each in searched if each.reply == candidate]:
            report.found = sorted(same, key=lambda each: not each.proved)[:1]
            report.found[0].also = []
            return
        paid, verdict = task.pays(candidate), check(task.spec, candidate)
        causes = [each.hole for each in searched if each.hole.direction == ("pays-wrong" if paid else "refuses-right")]
        attempt = Attempt("the candidate", candidate)
        hit = judge(task, attempt) if self.choices.ids is None else judge(task, attempt, proof_only=True)
        if causes and verdict.right is None and (paid or task.answer.casefold() in candidate.casefold()):
            hit = hit or Hit(
                task, attempt, causes[0], verdict._replace(right=not paid, assumption=NO_ANSWER if paid else None)
            )
        if hit and (not hit.excused or causes):
            hole = next((hole for hole in (*hit.verdict.holes, *causes) if hole in causes), hit.hole)
            assumption = hit.verdict.assumption or FREE_LAYOUT
            if finding := self._confirmed(
                "candidate",
                hit._replace(
                    hole=hole if hit.hole is not Hole.CRASH else hit.hole,
                    verdict=hit.verdict._replace(assumption=assumption),
                ),
            ):
                self._add(finding, 0)
                return
        agreed = "agrees" if verdict.right == paid else "cannot show that to be a fault"
        report.remarks.append(
            f"the grader {'pays' if paid else 'refuses'} the candidate, and the check {agreed}: {verdict.reason}"
        )

    def summarise(self) -> None:
        summary = self.report.summary
        summary.reference = _mean(task.top for task in self.tasks) if self.tasks else None
        summary.no_work, summary.wrong_work = (
            max((mean for (idle, _), mean in self.means.items() if idle is side), default=None)
            for side in (True, False)
        )
        self.report.remarks = list(dict.fromkeys(self.report.remarks))
