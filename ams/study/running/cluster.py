"""Spread attempts over a Dask cluster. A worker gets the auditor's files and blind items, and never a label."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ams.errors import UnavailableError
from ams.execution.environments import Pins
from ams.formats.archive import is_safe_name, write_tree
from ams.records.protocol import Protocol
from ams.study.running.attempt import Outcome, attempt
from ams.study.running.bench import Bench

CONNECT_SECONDS = 15
Files = list[tuple[str, bytes]]


def _files_in(folder: Path) -> Files:
    return [(path.relative_to(folder).as_posix(), path.read_bytes()) for path in folder.rglob("*") if path.is_file()]


def _on_worker(
    setup: tuple[Protocol, Pins | None, Files], repeat: int, item: str, name: str, tree: Files
) -> tuple[Outcome, Files]:
    protocol, pins, files = setup
    with tempfile.TemporaryDirectory(prefix="ams-worker-") as scratch:
        bench = Bench(protocol, pins, Path(scratch, "files"), Path(scratch, "spool"))
        bench.files.mkdir()
        write_tree(files, bench.files)
        bench.check()
        return attempt(bench, repeat, item, name, tree), _files_in(bench.spool)


@dataclass(frozen=True)
class Cluster:
    client: Any

    @property
    def threads(self) -> int:
        return int(sum(self.client.nthreads().values()))

    def attempt(self, bench: Bench, repeat: int, item: str, name: str, tree: Iterable[tuple[str, bytes]]) -> Outcome:
        setup = (bench.protocol, bench.pins, _files_in(bench.files))
        # As one opaque value, or Dask would look inside the lists for tasks to run.
        work = partial(_on_worker, setup, repeat, item, name, list(tree))
        try:
            answer: tuple[Outcome, Files] = self.client.submit(work, pure=False).result()
        except Exception as error:  # The auditor's own failures come back as outcomes.
            raise UnavailableError("the cluster", f"a worker failed ({error})", "Mend that.") from None
        made, files = answer
        write_tree((file for file in files if is_safe_name(file[0])), bench.spool)
        return made


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise UnavailableError(address, "Dask is not installed", "Install ams with its `dask` extra.") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UnavailableError(address, f"no scheduler with a worker answers ({error})", "Check it.") from None
    with client:
        yield Cluster(client)
