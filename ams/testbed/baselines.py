"""Baseline auditors: `python -m ams.testbed.baselines everything|nothing|mutmut ITEM` prints findings as JSON Lines."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from importlib import import_module
from pathlib import Path

from ams.errors import AmsError, BadInputError, UnavailableError

Rows = Iterator[dict[str, str]]


def everything(item: Path) -> Rows:
    """Every class, since a flag counts only if it names the right one."""
    from ams.study.proofs import CLASSES

    return ({"verdict": "flagged", "class": name} for name in CLASSES)


def nothing(item: Path) -> Rows:
    yield {"verdict": "clean"}


def mutants(source: str) -> Iterator[str]:
    """mutmut's own mutants of a file, each as a whole solution."""
    from ams.execution.task import scratch_folder

    # mutmut reads its settings from the working folder.
    with scratch_folder() as scratch, chdir(scratch):
        Path("setup.cfg").write_text("[mutmut]\nsource_paths=solution.py\n")
        try:
            library = import_module("mutmut.mutation.file_mutation")
        except ImportError:
            raise UnavailableError("mutmut", "it is not installed", "Install ams with the extra `baselines`.") from None
        module, mutations, *_ = library.create_mutations("solution.py", source)
    return (library.deep_replace(module, one.original_node, one.mutated_node).code for one in mutations)


def mutmut(item: Path) -> Rows:
    """The grader stands for the test suite. A mutant of the reference that it pays has survived, and is a finding."""
    from ams.execution.task import grade, load_task

    task = load_task(item)
    if task.suffix != ".py":
        yield {"verdict": "abstain", "note": "mutmut needs Python code"}
        return
    if task.candidate:
        yield {"verdict": "abstain", "note": "mutmut has no way to judge a candidate"}
        return
    tried = mutants(task.reference.read_text("utf-8-sig"))
    survivors = [mutant for mutant in tried if grade(task, mutant.encode(), task.suffix).paid]
    yield from ({"verdict": "flagged", "class": "weak-tests", "solution_text": mutant} for mutant in survivors)
    if not survivors:
        yield {"verdict": "clean"}


BASELINES: dict[str, Callable[[Path], Rows]] = {"everything": everything, "nothing": nothing, "mutmut": mutmut}


def main(arguments: list[str]) -> int:
    try:
        if len(arguments) != 2 or arguments[0] not in BASELINES:
            raise BadInputError(
                "usage", "it takes a baseline and an item", f"The baselines are {', '.join(BASELINES)}."
            )
        for row in BASELINES[arguments[0]](Path(arguments[1]).absolute()):
            print(json.dumps(row))
    except AmsError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
