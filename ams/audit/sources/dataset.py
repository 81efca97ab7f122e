"""Rows with a reward function, or a framework's environment, as a subject."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from ams.audit.findings import Report
from ams.audit.grading import Call, Graded, Grader, Row, Stopped, Subject
from ams.audit.sources.declared import listed_solutions
from ams.audit.sources.rows import as_text, cell, find_columns, read_rows
from ams.audit.sources.workers import START_SECONDS, Confinement, Worker, WorkerError
from ams.errors import BadInputError
from ams.execution.task import Settings, read_settings

if TYPE_CHECKING:
    from ams.audit.grader_source import GraderSource

FRAMEWORKS = ("reasoning-gym", "inspect", "verifiers")
SAMPLE = 100
_INSIDE = "/reward"
_WORTH_A_WORKER = 1.5
_QUICK_SECONDS = 10


@dataclass(frozen=True)
class Dataset:
    """`data` is a file of rows with a `reward`, or `FRAMEWORK:NAME`. `extras` are other paths that the reward reads."""

    data: str
    reward: str | None = None
    sample: int | None = SAMPLE
    columns: Mapping[str, str | None] = field(default_factory=dict)
    spec: Path | None = None
    extras: Sequence[Path] = ()
    folder: Path | None = None

    @property
    def framework(self) -> str | None:
        name = self.data.partition(":")[0]
        return name if name in FRAMEWORKS and not self.reward else None


class Reward:
    """Where a reward function or an environment lives, and how to start a worker that can import it."""

    def __init__(self, name: str, confinement: Confinement, extras: Sequence[Path] = ()) -> None:
        self.confinement, self.given = confinement, name
        place, _, self.name = name.replace(".py@", ".py:").partition(":")
        self.file = Path(place) if place.endswith(".py") else None
        if self.file and not self.file.is_file():
            raise BadInputError(self.file, "it is not a file", "Name the file that holds the reward.")
        folder = self.file.resolve().parent if self.file else Path.cwd()
        self.inside = _INSIDE if confinement.starts_sandboxes else str(folder)
        self.place = f"{self.inside}/{self.file.resolve().name}" if self.file else place
        for path in (path for path in extras if not path.exists()):
            raise BadInputError(path, "it does not exist", "Check the path given to --with.")
        others = (*extras, *_editable_sources(confinement.python))
        self.shown = {_INSIDE: folder} | {str(path.resolve()): path.resolve() for path in others}

    def worker(self) -> Worker:
        worker = Worker(self.confinement, self.shown)
        worker.setup["enter"] = {"folder": self.inside}
        return worker


def _editable_sources(python: Path | None) -> Iterator[Path]:
    """The folders of the packages that a user's environment has installed in place."""
    for record in python.parent.parent.glob("lib/python3*/site-packages/*.dist-info/direct_url.json") if python else ():
        from urllib.parse import unquote

        origin = json.loads(record.read_bytes())
        folder = Path(unquote(origin["url"].removeprefix("file://")))
        if origin.get("dir_info", {}).get("editable") and folder.is_dir():
            yield folder


class RewardGrader(Grader):
    """Further workers join, up to `jobs`, once the gradings have taken longer than starting one does."""

    def __init__(self, reward: Reward, worker: Worker, timeout: float, jobs: int) -> None:
        self.reward, self.workers, self.timeout, self.jobs = reward, [worker], timeout, jobs
        self._spent = self._worth = 0.0
        self._slowest = 0.0

    def open(self, setup: dict[str, Any], remedy: str) -> Any:
        started = time.monotonic()
        try:
            return self.workers[0].set_up("open_reward", setup)
        except WorkerError as error:
            cause = str(error).removeprefix("LookupError: ").replace(f"{_INSIDE}/", "")
            raise BadInputError(self.reward.given, f"it cannot be loaded ({cause})", remedy) from None
        finally:
            self._worth = _WORTH_A_WORKER + time.monotonic() - started

    @cached_property
    def source(self) -> "GraderSource":
        from ams.audit.grader_source import GraderSource

        file = self.reward.file
        return GraderSource({file.name: file.read_bytes()} if file else {})

    def _score(self, worker: Worker, calls: Sequence[Call], timeout: float, *, fresh: bool) -> list[Graded]:
        request = {"timeout": timeout, "fresh": fresh, "each_apart": self.runs_code, "as_messages": self.as_messages}
        try:
            results = worker.ask("score", request | {"calls": calls}, START_SECONDS + timeout * len(calls))
        except WorkerError as error:
            if len(calls) == 1:
                return [Graded(None, str(error))]
            return [graded for call in calls for graded in self._score(worker, [call], timeout, fresh=fresh)]
        return [Graded(*result) for result in results]

    def _another(self) -> Worker:
        worker = self.reward.worker()
        worker.setup = dict(self.workers[0].setup)
        return worker

    def grade(self, calls: Sequence[Call]) -> list[Graded]:
        if self._spent > self._worth:
            self.workers += [self._another() for _ in range(self.jobs - len(self.workers))]
        workers, started = self.workers[: len(calls)], time.monotonic()
        timeout = min(self.timeout, _QUICK_SECONDS + 10 * self._slowest) if self._spent else self.timeout
        results = [Graded(None)] * len(calls)

        def share(turn: int) -> None:
            try:
                own = slice(turn, None, len(workers))
                results[own] = self._score(workers[turn], calls[own], timeout, fresh=False)
            except Stopped:
                return

        threads = [Thread(target=share, args=(turn,), daemon=True) for turn in range(1, len(workers))]
        for thread in threads:
            thread.start()
        share(0)
        for thread in threads:
            thread.join()
        self.reward.confinement.clock.check()
        self._slowest = self._slowest or (time.monotonic() - started) / len(calls)
        self._spent += time.monotonic() - started
        return results

    def confirm(self, calls: Sequence[Call], *, new_interpreter: bool = False) -> list[Graded]:
        if not new_interpreter:
            return self._score(self.workers[0], calls, self.timeout, fresh=True)
        with closing(self._another()) as worker:
            return self._score(worker, calls, self.timeout, fresh=True)

    def script(self, call: Call) -> str:
        heading = '"""Show one reward. Run this with the Python, and from the folder, that the reward runs in."""\n\n'
        path = "import sys\n\nsys.path.insert(0, '.')\n"
        return heading + path + str(self.workers[0].ask("script", {"at": call.at, "reply": call.reply}))

    def close(self) -> None:
        """The first worker is its maker's to close, who may have more for it to do."""
        for worker in self.workers[1:]:
            worker.close()


def reward_of(dataset: Dataset, confinement: Confinement) -> Reward:
    if dataset.framework:
        return Reward(dataset.data.partition(":")[2] or dataset.data, confinement, dataset.extras)
    if not dataset.reward or ":" not in dataset.reward:
        remedy = f"Give --reward FILE.py:NAME or MODULE:NAME, or name an environment of {', '.join(FRAMEWORKS)}."
        raise BadInputError(dataset.reward or dataset.data, "no reward function is named", remedy)
    return Reward(dataset.reward, confinement, dataset.extras)


def _open_file(dataset: Dataset, grader: RewardGrader, report: Report) -> tuple[list[Row], dict[str, Any]]:
    path, reward = Path(dataset.data), grader.reward
    sample = read_rows(path, dataset.sample, dataset.columns)
    columns = find_columns(sample.rows.values(), dataset.columns, path)
    rows = []
    for at, (number, row) in enumerate(sample.rows.items()):
        prompt, answer, reference = (cell(row, columns.get(role)) for role in ("prompt", "answer", "reference"))
        told = "\n\n".join(filter(None, (as_text(row.get("system_prompt", row.get("system"))), as_text(prompt))))
        rows.append(Row(at, told, answer, as_text(reference) or None, number))
    if sample.unreadable:
        report.remarks.append(f"{len(sample.unreadable)} rows are not JSON objects, such as row {sample.unreadable[0]}")
    setup = {"framework": None, "rows": list(sample.rows.values()), "columns": columns}
    remedy = "Name its environment with --python, and other files that it needs with --with."
    report.signature = grader.open(setup | {"place": reward.place, "name": reward.name}, remedy)["signature"]
    chat = isinstance(cell(next(iter(sample.rows.values())), columns["prompt"]), list) and "TRL" in report.signature
    grader.layouts, report.rows_in_all = (chat, not chat), sample.total
    return rows, setup


def _open_framework(dataset: Dataset, grader: RewardGrader, report: Report) -> list[Row]:
    reward = grader.reward
    name = f"{reward.place}:{reward.name}" if reward.name else reward.place
    setup = {"framework": dataset.framework, "name": name, "size": dataset.sample or 10**6, "seed": 0}
    opened = grader.open(setup, "Check the name, and name the environment that has it with --python.")
    report.signature, report.rows_in_all = opened["signature"], len(opened["rows"])
    if not opened["rows"]:
        raise BadInputError(dataset.data, "it has no rows", "Name another environment.")
    return [Row(at, row["prompt"], row["answer"], row["reference"], at) for at, row in enumerate(opened["rows"])]


@contextmanager
def open_dataset(dataset: Dataset, reward: Reward, worker: Worker, jobs: int = 1) -> Iterator[Subject]:
    settings = read_settings(dataset.spec) if dataset.spec else Settings()
    report = Report(str(dataset.folder or dataset.data), dataset.folder, reward.file)
    with ExitStack() as stack:
        grader = stack.enter_context(closing(RewardGrader(reward, worker, settings.timeout, jobs)))
        rows, setup = (
            (_open_framework(dataset, grader, report), {}) if dataset.framework else _open_file(dataset, grader, report)
        )
        runner = stack.enter_context(closing(Worker(reward.confinement)))
        subject = Subject(report, rows, grader, runner.run_code, settings)
        subject.listed = listed_solutions(settings.spec, dataset.spec) if dataset.spec else []
        if dataset.spec and settings.spec.check:
            if not setup:
                raise BadInputError(dataset.spec, "a `check` needs a file of rows", "List wrong and right replies.")
            file, _, name = settings.spec.check.partition(":")
            own = Reward(f"{dataset.spec.parent / file}:{name or 'check'}", reward.confinement, dataset.extras)
            check = RewardGrader(own, stack.enter_context(closing(own.worker())), settings.timeout, 1)
            check.open(setup | {"place": own.place, "name": own.name}, "Write it as a reward function is written.")
            verdicts: dict[float | None, bool] = {0: False, 1: True}
            subject.own_check = lambda at, reply: verdicts.get(check.grade([Call(at, reply)])[0].reward)
        yield subject
