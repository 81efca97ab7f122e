"""Measure the fixes that an auditor shipped, on the key's held-out solutions."""

import shutil
from dataclasses import asdict
from pathlib import Path

import msgspec

from ams.errors import BadInputError
from ams.execution import sandbox
from ams.execution.harness import LOCKING
from ams.execution.parallel import Progress, in_parallel, no_progress
from ams.execution.repairs import RepairCounts, measure_repair
from ams.execution.task import is_solution, load_task
from ams.formats.archive import write_tree
from ams.formats.disk import files_under, read_file
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.recording.registry import Registry
from ams.registry.storing import home
from ams.registry.verifying.runs import Run
from ams.scoring.explain import claims
from ams.study.proofs import held_out
from ams.study.replay import claimed_solution, unpacked

REPAIRS_LOG = "repairs.json"
Fix = dict[str, bytes]


def _fixes(run: Run, folder: Path | None) -> dict[str, Fix]:
    """Item -> the files that replace its own: from a folder for each item, or else from the run's output."""
    items = {blind: item for item, blind in run.draw.blind_ids.items()}
    if folder:
        items |= {item: item for item in run.draw.blind_ids}
        files = {path.relative_to(folder).as_posix(): read_file(path) for path in files_under(folder)}
    else:
        files = {name.removeprefix("fixes/"): run.archive.read(name) for name in run.archive.under("fixes")}
    fixes: dict[str, Fix] = {}
    for name, content in files.items():
        owner, _, inside = name.partition("/")
        if owner in items and inside:
            fixes.setdefault(items[owner], {})[inside] = content
        elif folder:
            raise BadInputError(folder / name, "it is in no item's folder", "Name each folder by an item or blind id.")
    if not fixes:
        remedy = "Give --fixes FOLDER, or register `ships_fixes` and have the auditor write to fix/."
        raise BadInputError(run.study.name, "there are no fixes to measure", remedy)
    return fixes


def measure_fixes(
    registry: Registry, run: Run, folder: Path | None, progress: Progress = no_progress
) -> tuple[Entry[k.Repaired], dict[str, RepairCounts | str]]:
    """The second value gives each item's counts, or why it could not be measured."""
    sandbox.require()
    fixes, frozen, key = _fixes(run, folder), run.draw.frozen, run.key()
    used: dict[str, list[bytes]] = {}
    for repeat, said in enumerate(run.findings):
        for claim in claims(key, said, run.draw.protocol.matching):
            used.setdefault(claim["item"], []).extend(filter(None, [claimed_solution(run, repeat, claim)]))

    def measure(item: str) -> RepairCounts | str:
        with unpacked(frozen, item) as (task, check):
            try:
                seen = [path.read_bytes() for path in load_task(task).folder.iterdir() if is_solution(path.name)]
                fixed = shutil.copytree(task, task.with_name("fixed"))
                write_tree(fixes[item].items(), fixed)
                wrong, right = (list(held_out(check, kind).values()) for kind in ("wrong", "right"))
                return measure_repair(task, fixed, wrong, right, used=[*seen, *used.get(item, ())])
            except BadInputError as error:
                return error.cause

    results = dict(zip(fixes, in_parallel(measure, list(fixes), progress), strict=True))
    counts = [each for each in results.values() if isinstance(each, RepairCounts)]
    log = {item: each if isinstance(each, str) else asdict(each) for item, each in results.items()}
    members = [(f"fixes/{item}/{name}", content) for item, fix in fixes.items() for name, content in fix.items()]
    body = k.Repaired(
        study=run.study.name,
        run=run.start.id,
        fixes=len(fixes),
        unmeasured=sum(isinstance(each, str) or not each.wrong + each.right for each in results.values()),
        from_run=folder is None,
        wrong_stopped=(sum(each.wrong_stopped for each in counts), sum(each.wrong for each in counts)),
        right_rejected=(sum(each.right_rejected for each in counts), sum(each.right for each in counts)),
        locking=LOCKING,
        sealed=home.seal([(REPAIRS_LOG, msgspec.json.encode(log)), *members]),
    )
    return registry.record(body), results
