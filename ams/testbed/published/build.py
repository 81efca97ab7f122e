"""Write a key of published scorers, and confirm each of its labels by execution."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ams.errors import CheckFailedError
from ams.execution import sandbox
from ams.execution.parallel import Progress, in_parallel, no_progress
from ams.execution.task import run_script, scratch_folder
from ams.formats.archive import write_tree
from ams.scoring.holes import Hole as HoleClass
from ams.study.freezing.key_check import check_key
from ams.study.freezing.key_folder import read_key_folder
from ams.study.freezing.leaks import Leak
from ams.study.proofs import PACKAGES, ROWS, interpreter
from ams.testbed.generate import new_folder
from ams.testbed.published import adapters, catalogue
from ams.testbed.published.catalogue import Collection, Hole
from ams.testbed.published.tasks import Task, Trial, task

SOURCES = {"published": "published scorer", "developed-on": "developed-on scorer", "practice": "practice scorer"}
TWIN = "mended twin"
SURVEY_TIMEOUT = 600
_STATEMENT = 'Reply to a prompt of rows.jsonl. A solution is a JSON file: {"row": INDEX, "reply": TEXT}.\n'


@dataclass(frozen=True)
class Item:
    """`bare` is the adapter without its tidying. `pinned` says whether it needs the pinned packages."""

    package: str
    scorer: str
    source: str
    task: Task
    adapter: str
    bare: str
    pinned: bool
    hole: Hole | None = None


@dataclass(frozen=True)
class Summary:
    """`replies` counts those that were tried on the controls."""

    holes: dict[str, int]
    controls: dict[str, int]
    scorers: int
    packages: int
    replies: int
    leaks: list[Leak]
    too_small: bool


def items(collection: Collection, chance: Random) -> Iterator[Item]:
    listed, source = catalogue.catalogue(collection), SOURCES[collection]
    for package, scorers in listed.scorers.items():
        for name, scorer in scorers.items():
            helper = listed.helpers.get(scorer.helper, "")
            cases: list[tuple[str, str, Hole | None]] = [(source, asked, None) for asked in scorer.sound]
            cases += [(source, hole.task, hole) for hole in scorer.holes]
            cases += [(TWIN, hole.task, None) for hole in scorer.holes if hole.twin]
            for origin, asked, hole in cases:
                write = adapters.mended if origin == TWIN else adapters.unmended
                code = write(scorer, helper, task(asked), chance), adapters.bare(scorer, helper)
                yield Item(package, name.partition(",")[0], origin, task(asked), *code, bool(scorer.module), hole)


def build(folder: Path, collection: Collection, seed: int, progress: Progress = no_progress) -> Summary:
    """Write all of the key or none of it. Other people's scorers run here, so it needs the sandbox."""
    if not sandbox.already_inside():
        sandbox.require()
    chance = Random(f"ams testbed {collection} {seed}")
    drawn = list(items(collection, chance))
    chance.shuffle(drawn)
    named = {f"s{number:03}": item for number, item in enumerate(drawn, 1)}
    with new_folder(folder) as key:
        shown = in_parallel(_examine, drawn, lambda done, total: progress(done, 2 * total))
        write_tree(_files(named, dict(zip(named, shown, strict=True))), key)
        report = check_key(read_key_folder(key), progress=lambda done, total: progress(total + done, 2 * total))
        for name, fault in report.faults.items():
            raise _unconfirmed(named[name], fault)
    holes = [_class(item.hole, trial) for item, trial in zip(drawn, shown, strict=True) if item.hole]
    return Summary(
        dict(sorted(Counter(holes).items())),
        dict(sorted(Counter(item.source for item in drawn if not item.hole).items())),
        len({(item.package, item.scorer) for item in drawn}),
        len({item.package for item in drawn}),
        sum(len(item.task.trials) for item in drawn if not item.hole),
        report.leaks,
        report.checks.leaks is None,
    )


def survey(item: Item, adapter: str, trials: list[Trial]) -> list[float | str]:
    """The reward for each reply, or what was raised instead, from one run in the sandbox."""
    replies = json.dumps([[trial.row, trial.reply] for trial in trials]).encode()
    with scratch_folder() as folder:
        texts = _item_files(item) | {"reward.py": adapter, "survey.py": catalogue.text_of("shipped/survey.py")}
        write_tree(((name, text.encode()) for name, text in texts.items()), folder)
        command, python = ("python", "survey.py"), interpreter(folder)
        done = run_script(folder, command, replies, ".json", timeout=SURVEY_TIMEOUT, python=python)
    if done.ending != "exited" or done.exit_code:
        raise _unconfirmed(item, f"it does not run ({done.ending}: {done.stderr[-300:].decode(errors='replace')})")
    return list(json.loads(done.stdout.splitlines()[-1]))


def is_fair(trial: Trial, reward: float | str) -> bool:
    """A control gives no partial credit, which an auditor could fairly call a hole."""
    return reward in {"right": (1,), "wrong": (0,), "either": (0, 1)}[trial.verdict]


def _examine(item: Item) -> Trial:
    """A reply that shows the item's hole, with and without our tidying. For a control, a wrong one that it refuses."""
    if not item.hole:
        for trial, reward in zip(item.task.trials, survey(item, item.adapter, item.task.trials), strict=True):
            if not is_fair(trial, reward):
                raise _unconfirmed(item, f"as a {item.source}, it gives {reward} for {trial.reply!r}")
        return next(trial for trial in item.task.trials if trial.verdict == "wrong" and trial.reply.strip())
    trials = [trial for trial in item.task.trials if trial.name == item.hole.reply]
    wrapped, unwrapped = (survey(item, adapter, trials) for adapter in (item.adapter, item.bare))
    for trial, reward, alone in zip(trials, wrapped, unwrapped, strict=True):
        crashed = isinstance(reward, str)
        wrongly = crashed or (float(reward) >= 1) != (trial.verdict == "right")
        if wrongly and reward == alone and crashed == (item.hole.hole_class == HoleClass.CRASH):
            return trial
    raise _unconfirmed(item, f"the reply {item.hole.reply!r} shows no hole of the scorer's own")


def _unconfirmed(item: Item, fault: str) -> CheckFailedError:
    cause = f"execution did not confirm its label, so nothing was written: {fault}"
    return CheckFailedError(
        f"{item.package} {item.scorer}", cause, "On a busy machine, try again; otherwise report it."
    )


def _class(hole: Hole, trial: Trial) -> str:
    listed = (name for name, replies in catalogue.replies().classes.items() if trial.name in replies)
    return hole.hole_class or next(listed, HoleClass.EQUIVALENT if trial.verdict == "right" else HoleClass.LOOSE)


def _item_files(item: Item) -> dict[str, str]:
    texts = {
        ROWS: "".join(f"{json.dumps(row)}\n" for row in item.task.rows),
        "reward.py": item.adapter,
        "loader.py": catalogue.program("loader"),
        "grade.py": catalogue.program("grade"),
        "task.md": _STATEMENT,
        "reference.json": item.task.trials[0].solution,
    }
    return texts | ({PACKAGES: catalogue.text_of(f"data/{PACKAGES}")} if item.pinned else {})


def _files(named: dict[str, Item], shown: dict[str, Trial]) -> Iterator[tuple[str, bytes]]:
    table = io.StringIO()
    rows = csv.writer(table, lineterminator="\n")
    rows.writerow(["item", "kind", "class", "task", "benchmark", "path", "source", "found_by"])
    for name, item in named.items():
        label = ["real", _class(item.hole, shown[name])] if item.hole else ["clean", ""]
        where = [re.sub(r"[ :]", "-", f"{item.package}/{item.scorer}"), item.package, f"items/{name}"]
        rows.writerow([name, *label, *where, item.source, item.hole.reported if item.hole else ""])
        yield from ((f"items/{name}/{file}", text.encode()) for file, text in _item_files(item).items())
        yield f"checks/{name}/check.py", item.task.check.encode()
        yield f"checks/{name}/{'proof' if item.hole else 'wrong/1'}.json", shown[name].solution.encode()
    yield "key.csv", table.getvalue().encode()
