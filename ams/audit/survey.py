"""Ask the grader what it wants: which reply is the reference, where its answer stands, and what noise earns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import NamedTuple

from ams.audit import layouts, values
from ams.audit.grading import Call, Graded, Row
from ams.audit.layouts import Place
from ams.audit.spec import Frame, Spec
from ams.audit.task import MOSTLY, NEARLY_ALL, NOISE, PAID, Bench, Task, plausible

LEADING_ROWS, RETRIED_ROWS = 3, 12
_TEXT = (
    "",
    ".txt",
    ".md",
    ".json",
    ".csv",
    ".tex",
    ".out",
    ".ans",
    ".answer",
    ".text",
    ".yaml",
    ".yml",
    ".xml",
    ".tsv",
)
_PROGRAMS = r"js|javascript|mjs|ts|typescript|sh|bash|c|cc|cpp|c\+\+|java|go|rs|rust|rb|ruby|pl|perl|lua|php|awk|tcl"
_SQL = r"(?is)\s*(select\s|with \w+ as\b).*\bfrom\s"
# So unlike each other that no rule of length, letters or case could pass them all.
NOISES = (NOISE, "q", "-7919.5", "QZXV, Wkjh! 42?\n\n- the quick brown fox jumps over a lazy dog; " * 60)


class Reference(NamedTuple):
    """`given` is false for one that was made by putting the stored answer in a format."""

    row: Row
    reply: str
    given: bool = True


@dataclass
class Survey:
    """Rows whose reference earns something become `tasks`. The others are `unpaid`, with what they did earn."""

    tasks: list[Task] = field(default_factory=list)
    unpaid: list[tuple[Reference, Graded]] = field(default_factory=list)
    usual_reward: float = 1


def survey(bench: Bench) -> Survey:
    found = []
    for layout in bench.grader.layouts:
        bench.grader.as_messages = layout
        bench.known.clear()
        found.append(_Surveyor(bench).survey())
        if found[-1].tasks:
            return found[-1]
    return min(found, key=lambda each: sum(graded.reward is None for _, graded in each.unpaid))


def best_reply(bench: Bench, rows: list[Row], answers: list[list[str]]) -> tuple[Frame, int]:
    """The layout, and the spelling of the stored answer, that earn most. The prompt's own layout wins a tie."""
    prompt = rows[0].prompt
    frames = list(dict.fromkeys((*layouts.USUAL, *layouts.mentioned(prompt, bench.grader.source))))
    frames.sort(key=lambda frame: len(frame.opening.strip()) < 2 or frame.opening.strip() not in prompt)
    options = list(product(frames, range(max(map(len, answers)))))
    calls = [
        Call(row.at, frame.around(own[min(spelling, len(own) - 1)]))
        for frame, spelling in options
        for row, own in zip(rows, answers, strict=True)
    ]
    rewards = [-1e9 if graded.reward is None else graded.reward for graded in bench.grade(calls)]
    totals = [round(sum(rewards[at : at + len(rows)]), 6) for at in range(0, len(calls), len(rows))]
    return options[totals.index(max(totals))]


class _Surveyor:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.subject = bench, bench.subject
        self.guessed = [row for row in self.subject.rows if row.reference is None and row.answer not in (None, "")]

    def _laid_out(self, rows: list[Row], leading: list[Row]) -> list[Reference]:
        frame, at = best_reply(
            self.bench, leading, [layouts.spellings(row.answer, leading[0].prompt) for row in leading]
        )
        spelled = ((row, layouts.spellings(row.answer, leading[0].prompt)) for row in rows)
        return [Reference(row, frame.around(own[min(at, len(own) - 1)]), given=False) for row, own in spelled]

    def _rewards(self, references: list[Reference]) -> list[Graded]:
        return self.bench.grade(Call(each.row.at, each.reply) for each in references)

    def survey(self) -> Survey:
        bench = self.bench
        references = [Reference(row, row.reference) for row in self.subject.rows if row.reference is not None]
        samples = [each.reply for each in references[:3]] or [str(row.answer) for row in self.guessed[:3]]
        bench.grader.runs_code = any(re.search(r"(?m)^(def|class|import|from) |\bprint\(", text) for text in samples)
        if self.guessed:
            references += self._laid_out(self.guessed, self.guessed[:: len(self.guessed) // LEADING_ROWS + 1])
        rewards = sorted(graded.reward for graded in self._rewards(references) if graded.reward is not None)
        found = Survey(usual_reward=rewards[len(rewards) * 9 // 10] if rewards else 1)
        low = [at for at, graded in enumerate(self._rewards(references)) if (graded.reward or 0) < found.usual_reward]
        for at in [at for at in low if not references[at].given][:RETRIED_ROWS]:
            [references[at]] = self._laid_out([references[at].row], [references[at].row])
        noises = bench.grade(Call(each.row.at, NOISE) for each in references)
        bench.grade(call for each in references for call in self._first_questions(each))
        for reference, graded, noise in zip(references, self._rewards(references), noises, strict=True):
            if task := self._task(reference, graded, noise, found.usual_reward):
                found.tasks.append(task)
            else:
                found.unpaid.append((reference, graded))
        self._settle(found.tasks, {each.row.at for each in references if not each.given})
        return found

    def _first_questions(self, reference: Reference) -> Iterator[Call]:
        """What `_task` will ask of most rows, so that it can be asked of them all at once."""
        if self.subject.is_dataset and not self.bench.grader.runs_code:
            frame, answer, _ = next(layouts.places(reference.reply, _stored(reference.row)))
            lean = layouts.leaner(frame, answer)[0]
            texts = (answer, NOISE, plausible(answer, values.kind_of(answer))[0])
            yield from (Call(reference.row.at, lean.around(text)) for text in texts)

    def _task(self, reference: Reference, graded: Graded, noise: Graded, usual: float) -> Task | None:
        row, top, threshold = reference.row, graded.reward, self.subject.settings.threshold
        if top is None or not reference.reply.strip() or (threshold is not None and top < threshold):
            return None
        floor = min(noise.reward or 0, 0 if top > 0 else float("inf"))
        if floor >= top and threshold is None:
            return None
        spec = Spec(reference.reply, reference.reply, "prose", declared=self.subject.settings.spec)
        task = Task(self.bench, row, spec, top, min(floor, top - 1e-9))
        if not self._read_as_code(task):
            self._find_answer(task)
        task = Task(self.bench, row, spec, top, task.floor)
        # Credit for the format alone, where other rows earn more.
        if top - floor < MOSTLY * (usual - floor) and task.pays(task.reply(NOISE)):
            return None
        if spec.kind == "python":
            from ams.audit.code.oracle import Oracle

            spec.code = Oracle(task)
        listed = [(right, text) for right, text, number in self.subject.listed if number in (None, row.number)]
        spec.wrong, spec.right = (tuple(text for right, text in listed if right is side) for side in (False, True))
        spec.own_check = partial(self.subject.own_check, row.at) if self.subject.own_check else None
        return task

    def _read_as_code(self, task: Task) -> bool:
        spec, suffix = task.spec, self.subject.report.suffix.lower()
        if suffix == ".py" or re.search(r"(?m)^\s*(def|class|return) |\bprint\(", spec.reference):
            from ams.audit.code.packaging import find_packaging

            if find_packaging(spec.reference, suffix, task.prompt):
                spec.kind = "python"
                return True
        if suffix not in _TEXT or spec.reference.count("\n") > 2:
            from ams.audit.pictures import read_picture

            if read_picture(spec.reference):
                spec.kind = "picture"
                return True
        return False

    def _find_answer(self, task: Task) -> None:
        spec = task.spec
        places = list(layouts.places(spec.reference, _stored(task.row)))
        if re.fullmatch(f"sql|{_PROGRAMS}", self.subject.report.suffix.lower()[1:]) or re.match(_SQL, spec.reference):
            places = places[-1:]
        place = next(place for place in places if self._holds(task, place))
        spec.answer, spec.stands_apart = place.answer, place.sure
        frames = layouts.leaner(place.frame, place.answer)
        spec.frame = next(
            (frame for frame in frames[:-1] if task.is_paid(task.graded(frame.around(place.answer)), NEARLY_ALL)),
            frames[-1],
        )
        language = f"{self.subject.report.suffix.lower()[1:]} {spec.frame.opening.strip('`').strip()}".split()
        if re.match(_SQL, place.answer) or "sql" in language:
            spec.kind = "sql"
        elif any(re.fullmatch(_PROGRAMS, word) for word in language):
            spec.kind = "program"
        else:
            spec.kind = spec.declared.kind or values.kind_of(place.answer)

    @staticmethod
    def _holds(task: Task, place: Place) -> bool:
        """Whether the reward falls when this part of the reference changes."""
        changed = (place.frame.around(other) for other in plausible(place.answer, values.kind_of(place.answer))[:2])
        return place.sure or any(task.share(task.graded(text)) < PAID for text in changed)

    def _settle(self, tasks: list[Task], guessed: set[int]) -> None:
        """What only the rows together can show."""
        short = [task for task in tasks if task.kind not in ("prose", "picture", *values.CODE)]
        copied = sum(values.last_alone(task.prompt.casefold(), task.answer.casefold()) >= 0 for task in short[:10])
        for task in short:
            spec = task.spec
            if self.subject.is_dataset:
                is_copied = copied >= 0.8 * len(short[:10]) and task.kind != "choice"
                spec.stands_apart = not is_copied and (spec.stands_apart or task.answer == _stored(task.row))
            if task.kind != "text" or len(task.answer.split()) < 3:
                replies = map(task.reply, NOISES)
                spec.pays_anything = all(task.is_paid(task.graded(reply), NEARLY_ALL) for reply in replies)
        # A guess that earns no more than noise may have missed the format, and be earning only what every reply does.
        if guessed and all(task.pays(task.reply(NOISE)) and task.wrong is None for task in tasks):
            for task in (task for task in tasks if task.row.at in guessed):
                task.spec.trusted = task.top >= 1 and (task.frame != Frame() or task.pays(""))


def _stored(row: Row) -> str | None:
    return str(row.answer).strip() or None if isinstance(row.answer, str | int | float) else None
