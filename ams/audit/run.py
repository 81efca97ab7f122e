"""Audit task folders or a dataset, on every core, within a time budget."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Thread
from typing import get_args

from ams.audit.findings import Audit, Report, Tier
from ams.audit.grading import Clock, Stopped, Subject
from ams.audit.sources.dataset import SAMPLE, Dataset, Reward, open_dataset, reward_of
from ams.audit.sources.workers import Confinement, Worker, WorkerError
from ams.errors import AmsError, BadInputError

Progress = Callable[[int, int], None]
TRIVIAL = ("empty", "stubs")


def audit(
    folder: str | Path | None = None,
    *,
    data: str | Path | None = None,
    reward: str | None = None,
    sample: int | None = SAMPLE,
    prompt_column: str | None = None,
    answer_column: str | None = None,
    reference_column: str | None = None,
    spec: str | Path | None = None,
    python: str | Path | None = None,
    extras: Sequence[str | Path] = (),
    candidate: str | Path | None = None,
    probes: Sequence[str] | None = None,
    probe_files: Sequence[str | Path] = (),
    propose: str | None = None,
    fail_on: Tier = "proved",
    accept: Sequence[str] = (),
    budget: float | None = None,
    jobs: int | None = None,
    sandboxed: bool = True,
    progress: Progress = lambda done, total: None,
) -> Audit:
    """Audit the tasks under a `folder`, or the rows of `data` with their `reward`.

    The arguments are the options of `ams audit`; `sample=None` takes every row. What makes a single task or dataset
    impossible to audit raises `BadInputError`. Among several, it is in that one's report, and the rest go on.
    """
    if (folder is None) == (data is None):
        raise BadInputError(
            "ams audit", "it takes either a folder or --data", "Name a task's folder, or rows and --reward."
        )
    if folder is not None and reward:
        raise BadInputError(folder, "a folder brings its own grader", "Give --reward with --data only.")
    if fail_on not in get_args(Tier):
        raise BadInputError("fail_on", f"{fail_on!r} is no kind of finding", "Give 'proved' or 'likely'.")
    clock = Clock(time.monotonic() + budget) if budget else Clock()
    confinement = Confinement(sandboxed, _interpreter(python), clock)
    columns = {"prompt": prompt_column, "answer": answer_column, "reference": reference_column}
    dataset = Dataset(str(data), reward, sample or None, columns, Path(spec) if spec else None, list(map(Path, extras)))
    with closing(_Batch(confinement, jobs or os.cpu_count() or 1, progress)) as batch:
        targets = batch.in_folder(Path(folder), dataset, candidate) if folder is not None else batch.in_dataset(dataset)
        # The worker is starting meanwhile.
        from ams.audit import catalogue
        from ams.audit.engine import Choices, audit_subject

        added = catalogue.added(list(map(Path, probe_files)))
        if probes is not None and (unknown := set(probes) - {each.id for each in catalogue.every(added)}):
            raise BadInputError("--probes", f"there is no probe {min(unknown)!r}", "See `ams audit --catalogue`.")
        choices = Choices(probes, added, accept=accept)
        if propose:
            from ams.audit.proposals import proposer

            choices = replace(choices, propose=proposer(propose, clock))
        return Audit(batch.run(targets, lambda subject, advance: audit_subject(subject, choices, advance)), fail_on)


def _interpreter(given: str | Path | None) -> Path | None:
    """An environment's folder stands for its Python. Links are not followed, since a venv's Python is one."""
    if given is None:
        return None
    path = Path(given, "bin", "python") if Path(given).is_dir() else Path(given)
    if not path.is_file():
        raise BadInputError(given, "it is no Python and no environment", "Name one, such as .venv/bin/python.")
    return path.absolute()


class _Batch:
    """Each thread keeps its worker from one dataset of a framework to the next, and so imports the package once."""

    def __init__(self, confinement: Confinement, jobs: int, progress: Progress) -> None:
        self.confinement, self.jobs, self.progress = confinement, jobs, progress
        self.candidate: Path | None = None
        self.reward: Reward | None = None
        self.workers: dict[int, Worker] = {}

    def in_folder(self, folder: Path, options: Dataset, candidate: str | Path | None) -> list[Path | Dataset]:
        from ams.audit.sources.folder import find_folders, is_dataset_folder

        def as_dataset(inside: Path) -> Dataset:
            spec = options.spec or next(inside.glob("task.toml"), None)
            return replace(
                options, data=str(inside / "rows.jsonl"), reward=f"{inside}/reward.py:reward", spec=spec, folder=inside
            )

        targets = [as_dataset(each) if is_dataset_folder(each) else each for each in find_folders(folder)]
        if candidate and (len(targets) > 1 or isinstance(targets[0], Dataset)):
            raise BadInputError(
                folder, f"it holds {len(targets)} tasks, and a candidate answers one task", "Name that task."
            )
        self.candidate = Path(candidate) if candidate else None
        return targets

    def in_dataset(self, dataset: Dataset) -> list[Path | Dataset]:
        self.reward = reward_of(dataset, self.confinement)
        self.workers[0] = self.reward.worker()
        self.workers[0].launch()
        if dataset.data != "reasoning-gym" or not dataset.framework:
            return [dataset]
        try:
            names = self.workers[0].ask("reasoning_gym_names", {})
        except (WorkerError, Stopped) as error:
            raise BadInputError(
                dataset.data, f"it cannot be loaded ({error})", "Name its environment with --python."
            ) from None
        return [replace(dataset, data=f"reasoning-gym:{name}") for name in names]

    @contextmanager
    def _opened(self, target: Path | Dataset, turn: int, jobs: int) -> Iterator[Subject]:
        with ExitStack() as stack:
            if isinstance(target, Path):
                from ams.audit.sources.folder import open_folder

                yield stack.enter_context(open_folder(target, self.confinement, self.candidate))
                return
            reward = reward_of(target, self.confinement)
            worker = (
                self.workers.setdefault(turn, reward.worker())
                if self.reward
                else stack.enter_context(closing(reward.worker()))
            )
            yield stack.enter_context(open_dataset(target, reward, worker, jobs))

    def run(
        self, targets: list[Path | Dataset], work: Callable[[Subject, Callable[[float], None]], None]
    ) -> list[Report]:
        places = [each if isinstance(each, Path) else each.folder for each in targets]
        names = [str(each if isinstance(each, Path) else each.folder or each.data) for each in targets]
        reports = [
            Report(name, place, abstained="it was not reached") for name, place in zip(names, places, strict=True)
        ]
        waiting, shares, failures = iter(enumerate(targets)), [0.0] * len(targets), list[BaseException]()

        def advance(at: int, share: float) -> None:
            shares[at] = share
            self.progress(int(100 * sum(shares) / len(shares)), 100)

        def serve(turn: int) -> None:
            for at, target in waiting:
                try:
                    self.confinement.clock.check()
                    with self._opened(target, turn, self.jobs if len(targets) == 1 else 1) as subject:
                        reports[at] = subject.report
                        work(subject, lambda share, at=at: advance(at, share))  # type: ignore[misc]
                except Stopped as stop:
                    reports[at].abstained = f"{stop} before anything was tried"
                except WorkerError as error:
                    reports[at].abstained = f"the worker failed ({error})"
                except BadInputError as error:
                    reports[at].abstained = str(error).removeprefix(f"{names[at]}: ").rstrip(".")
                    failures.extend([error] * (len(targets) == 1))
                except BaseException as error:
                    if len(targets) > 1 and isinstance(error, Exception) and not isinstance(error, AmsError):
                        reports[at].abstained = f"ams itself failed on it ({error!r})"
                    else:
                        failures.append(error)
                        self.confinement.clock.interrupted = True
                advance(at, 1)

        self._wait([Thread(target=serve, args=(turn,), daemon=True) for turn in range(min(self.jobs, len(targets)))])
        if failures:
            raise failures[0]
        return reports

    def _wait(self, threads: list[Thread]) -> None:
        """An interrupt stops the work, and keeps what was found."""
        for thread in threads:
            thread.start()
        for thread in threads:
            try:
                while thread.is_alive():
                    thread.join(0.2)
            except KeyboardInterrupt:
                self.confinement.clock.interrupted = True
                time.sleep(1)
                thread.join()

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()
