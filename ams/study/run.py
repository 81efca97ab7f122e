"""Run the auditor over its sample: logged before it starts, in parallel, and resumable."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from ams.errors import BadInputError
from ams.execution.parallel import Progress, no_progress
from ams.formats.archive import is_safe_name, write_tree
from ams.formats.disk import read_file
from ams.records import kinds as k
from ams.records.attempts import PACKET, RUN_LOG, Attempt, RunLog
from ams.records.entry import Entry
from ams.records.state import Study
from ams.registry import home
from ams.registry.registry import Outsider, Registry
from ams.registry.runs import Draw, findings_of
from ams.study.attempt import Bench, attempt
from ams.study.packet import Packet, new_draw, open_run, packet_of, protocol_study, read_packet, start_of

# A sequential run looks at its decision rule after each so many items, or a tenth more, whichever is larger.
LOOK_EVERY = 10
_JOURNAL = "attempts.jsonl"
Attempter = Callable[[int, str], Attempt]


@dataclass(frozen=True)
class RunOptions:
    """`packet` and `files` are for a runner who holds neither the key nor the registered copy of the auditor."""

    jobs: int | None = None
    again: bool = False
    unstamped: bool = False
    scheduler: str | None = None
    packet: Path | None = None
    files: Path | None = None


def run_study(registry: Registry, name: str, options: RunOptions, progress: Progress = no_progress) -> RunLog:
    study = protocol_study(registry, name)
    start = _begun(registry, study, options)
    rule = registry.state.get(start.body.rule, k.Register) if start else study.rule
    protocol = registry.ledger.protocol(rule)
    if not protocol.auditor.command:
        raise BadInputError(name, "its protocol has no command", f"Use `ams pack {name}`, then `ams submit`.")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home.folder("runs") / f"{study.rules[0].id}.lock", timeout=0))
        except Timeout:
            raise BadInputError(name, "another `ams run` is running it", "Wait for that one to end.") from None
        files = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ams-auditor-")))
        write_tree(_auditor_files(rule, options.files), files)
        bench = Bench(protocol.auditor, protocol.repairs.ships_fixes, files, files, _hidden(registry, study))
        if not options.scheduler:
            bench.check()
        if start:
            draw = Draw(registry.ledger, rule, start.body.beacon)
        else:
            draw = new_draw(registry, study, again=options.again, unstamped=options.unstamped)
        packet = read_packet(options.packet) if options.packet else packet_of(draw)
        remote = None
        if options.scheduler:
            from ams.study.cluster import connect

            remote = stack.enter_context(connect(options.scheduler))

        how: k.Confinement = "sandbox" if bench.sandboxed else "unconfined"
        resuming, start = bool(start), start or registry.record(start_of(draw, how))
        spool = _Spool(home.folder("runs") / start.id)
        if resuming:
            registry.record(k.Resume(name, start.id, how, len(spool.finished)))
        bench = replace(bench, spool=spool.folder)

        def make(repeat: int, item: str) -> Attempt:
            tree = packet.tree(list(packet.names) if item == PACKET else [item])
            return (remote.attempt if remote else attempt)(bench, repeat, item, packet.names.get(item, ""), tree)

        jobs = options.jobs or (remote.threads if remote else os.cpu_count())
        with ThreadPool(jobs) as pool, closing(spool):
            log = _work_through(draw, packet, spool, make, pool, progress)
        registry.record(k.Output(name, start.id, home.seal(spool.members(log))))
    if not isinstance(registry, Outsider):
        shutil.rmtree(spool.folder)
    return log


def _begun(registry: Registry, study: Study, options: RunOptions) -> Entry[k.Start] | None:
    if not options.packet:
        if isinstance(registry, Outsider):
            remedy = "Have the key holder use `ams pack`, and give their packet with --packet."
            raise BadInputError(study.name, "a run is logged before it starts, which --out alone cannot do", remedy)
        return open_run(study, "sandbox", "unconfined")
    start = open_run(study, "packet")
    if not start or start.body.packet != home.file_hash(options.packet):
        remedy = "Have the publisher accept the key holder's statement, and update this copy of the registry."
        raise BadInputError(options.packet, f"it is not the packet of an open run of {study.name}", remedy)
    if registry.ledger.protocol(registry.state.get(start.body.rule, k.Register)).sequential:
        raise BadInputError(study.name, "a sequential stop needs the key", "Have the key holder run it.")
    return start


def _auditor_files(rule: Entry[k.Register], folder: Path | None) -> Iterator[tuple[str, bytes]]:
    for name, digest in rule.body.auditor_files.items():
        path = home.kept(digest) or (folder or Path()) / name
        if not is_safe_name(name) or not path.is_file() or home.file_hash(content := read_file(path)) != digest:
            remedy = "Name the folder that holds the auditor's registered files with --files."
            raise BadInputError(path, f"it is not the {name} that was registered", remedy)
        yield name, content


def _hidden(registry: Registry, study: Study) -> tuple[Path, ...]:
    """Folders that a sandbox would show if they happened to lie under /usr or the interpreter's prefix."""
    return tuple(filter(None, (home.home(), Path(registry.location), home.frozen_from(study.keys[0].body.sealed))))


class _Spool:
    """A run's output so far. An attempt is finished once its line is in the journal."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.folder, self._journal, self._closed = folder, folder / _JOURNAL, False
        self._journal.touch()
        whole_lines, newline, _ = self._journal.read_bytes().rpartition(b"\n")
        os.truncate(self._journal, len(whole_lines + newline))
        self.finished = {(a.repeat, a.item): a for a in msgspec.json.Decoder(Attempt).decode_lines(whole_lines)}

    def close(self) -> None:
        """An interrupt takes the files and processes of attempts under way. Their failure is not the auditor's."""
        self._closed = True

    def finish(self, made: Attempt) -> None:
        if self._closed:
            return
        with self._journal.open("ab") as journal:
            journal.write(msgspec.json.encode(made) + b"\n")
        self.finished[made.repeat, made.item] = made

    def members(self, log: RunLog) -> Iterable[tuple[str, bytes | Path]]:
        yield RUN_LOG, msgspec.json.encode(log)
        for path in sorted(self.folder.glob("*/**/*")):
            if path.is_file():
                yield path.relative_to(self.folder).as_posix(), path


def _work_through(
    draw: Draw, packet: Packet, spool: _Spool, make: Attempter, pool: ThreadPool, progress: Progress
) -> RunLog:
    protocol = draw.protocol
    items = [PACKET] if protocol.auditor.takes_whole_packet else list(packet.names)
    slots = [(repeat, item) for repeat in range(protocol.sample.repeats) for item in items]
    reached = 0
    while reached < len(slots):
        reached = min(len(slots), reached + max(LOOK_EVERY, reached // 10)) if protocol.sequential else len(slots)
        waiting = [slot for slot in slots[:reached] if slot not in spool.finished]
        for _ in pool.imap_unordered(lambda slot: spool.finish(make(*slot)), waiting):
            progress(len(spool.finished), len(slots))
        if protocol.sequential and _is_settled(draw, [spool.finished[slot] for slot in slots[:reached]], spool.folder):
            break
    return RunLog(tuple(spool.finished[slot] for slot in slots[:reached]), reached if reached < len(slots) else None)


def _is_settled(draw: Draw, attempts: list[Attempt], spool: Path) -> bool:
    from ams.scoring.decision import decide, settled
    from ams.scoring.score import score

    protocol = draw.protocol
    key = draw.as_seen(draw.frozen.key, blind=True, reached=len(attempts))
    findings = findings_of([(each, (spool / each.member("stdout")).read_bytes()) for each in attempts])
    try:
        so_far = score(key, [findings], protocol.matching, auditor=protocol.auditor.name)
    except BadInputError:
        return False
    return settled(decide(so_far, protocol.decision, sequential=True, of_key=draw.frozen.key.counts()))
