"""Run the auditor over its sample: logged before it starts, in parallel, and resumable after a pause or a kill."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path

from filelock import FileLock, Timeout

from ams.errors import AmsError, BadInputError
from ams.execution.environments import read_pins
from ams.execution.parallel import Progress, no_progress
from ams.formats.archive import is_safe_name, write_tree
from ams.formats.disk import MAX_FILE_BYTES, read_file
from ams.records import kinds as k
from ams.records.attempts import AUDITOR_FILES, PACKET, Attempt, RunLog, Slot
from ams.records.entry import Entry
from ams.records.state import Study
from ams.registry.recording.registry import Outsider, Registry
from ams.registry.storing import home
from ams.registry.storing.gate import GITHUB_FILE_BYTES
from ams.registry.verifying.runs import Draw, findings_of
from ams.scoring.display import counted
from ams.study.running.attempt import Outcome, attempt
from ams.study.running.bench import Bench
from ams.study.running.packet import new_draw, open_run, packet_of, protocol_study, read_packet, start_of
from ams.study.running.retries import Budget, RunPausedError, Sitting
from ams.study.running.spool import Spool

# A sequential run looks at its decision after each so many items, or a tenth more, whichever is larger.
LOOK_EVERY = 10


@dataclass(frozen=True)
class RunOptions:
    """`packet` and `files` are for a runner who holds neither the key nor the registered copy of the auditor."""

    jobs: int | None = None
    again: bool = False
    unstamped: bool = False
    scheduler: str | None = None
    packet: Path | None = None
    files: Path | None = None
    budget: Budget = field(default_factory=Budget)
    keep_failures: bool = False


def run_study(registry: Registry, name: str, options: RunOptions, progress: Progress = no_progress) -> RunLog:
    """Raises RunPausedError, once the pause is recorded, if the run cannot be finished now."""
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
        pins = read_pins(registry.ledger.read(rule.body.pins), f"the pins of {name}") if rule.body.pins else None
        bench = Bench(protocol, pins, files, files, _hidden(registry, study))
        if not options.scheduler:
            bench.check()
        if start:
            draw = Draw(registry.ledger, rule, start.body.beacon)
        else:
            _notice_lost_output(registry, study, options)
            draw = new_draw(registry, study, again=options.again, unstamped=options.unstamped)
        packet = read_packet(options.packet) if options.packet else packet_of(draw)
        remote = None
        if options.scheduler:
            from ams.study.running.cluster import connect

            remote = stack.enter_context(connect(options.scheduler))

        how: k.Confinement = "sandbox" if bench.sandboxed else "unconfined"
        resuming, start = bool(start), start or registry.record(start_of(draw, how))
        spool = Spool(home.folder("runs") / start.id)
        if resuming:
            registry.record(k.Resume(name, start.id, how, len(spool.finished)))
        spool.begin_sitting(keep_failures=options.keep_failures)
        bench = replace(bench, spool=spool.folder)
        items = [PACKET] if protocol.auditor.takes_whole_packet else list(packet.names)
        slots = [(repeat, item) for repeat in range(protocol.sample.repeats) for item in items]
        registry.warn(f"Running {name}: {counted(len(slots) - len(spool.finished), 'attempt')} to make.")

        def make(repeat: int, item: str) -> Outcome:
            tree = packet.tree(list(packet.names) if item == PACKET else [item])
            return (remote.attempt if remote else attempt)(bench, repeat, item, packet.names.get(item, ""), tree)

        def report() -> None:
            progress(len(spool.finished), len(slots))

        with ThreadPool(options.jobs or (remote.threads if remote else os.cpu_count())) as pool, closing(spool):
            sitting = Sitting(protocol, spool, pool, make, report, registry.warn, options.budget, options.keep_failures)
            try:
                log = _work_through(draw, slots, sitting)
            except RunPausedError as pause:
                _record_pause(registry, start, spool, pause)
                raise
        beside = {f"{AUDITOR_FILES}/{each}": files / each for each in rule.body.auditor_files}
        most_bytes = GITHUB_FILE_BYTES if registry.settings.github_limits else MAX_FILE_BYTES
        log, members = spool.members(log, beside if rule.body.publishes_files else {}, most_bytes)
        registry.record(k.Output(name, start.id, home.seal(members), log.effort()))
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


def _notice_lost_output(registry: Registry, study: Study, options: RunOptions) -> None:
    for output in study.all(k.Output) if not options.again else ():
        if not registry.ledger.can_open(output.body.sealed):
            cause = f"its run finished at entry {output.index}, and that output is not in this private home"
            remedy = "Use `ams doctor` to restore it. If it is lost, --again makes another run, shown beside it."
            raise BadInputError(study.name, cause, remedy)


def _record_pause(registry: Registry, start: Entry[k.Start], spool: Spool, pause: RunPausedError) -> None:
    """A full disk may stop either record. The entry that resumes the run then shows that it had stopped."""
    with suppress(OSError):
        spool.pause(pause.reason)
    try:
        registry.record(k.Pause(start.body.study, start.id, pause.reason, len(spool.finished)))
    except (OSError, AmsError) as error:
        registry.warn(f"The pause could not be recorded ({error}).")


def _auditor_files(rule: Entry[k.Register], folder: Path | None) -> Iterator[tuple[str, bytes]]:
    for name, digest in rule.body.auditor_files.items():
        path = home.kept(digest) or (folder or Path()) / name
        if not is_safe_name(name) or not path.is_file() or home.file_hash(content := read_file(path)) != digest:
            remedy = "Name the folder that holds the auditor's registered files with --files."
            raise BadInputError(path, f"it is not the {name} that was registered", remedy)
        yield name, content


def _hidden(registry: Registry, study: Study) -> tuple[Path, ...]:
    """Folders that a sandbox would show if they happened to lie among the system's or Python's libraries."""
    key = home.frozen_from(study.keys[0].body.sealed)
    return tuple(filter(None, (home.home(), Path(registry.location).absolute(), key, Path.cwd())))


def _work_through(draw: Draw, slots: list[Slot], sitting: Sitting) -> RunLog:
    sequential, spool, reached = draw.protocol.sequential, sitting.spool, 0
    while reached < len(slots):
        reached = min(len(slots), reached + max(LOOK_EVERY, reached // 10)) if sequential else len(slots)
        sitting.finish(slots[:reached])
        if sequential and _is_settled(draw, [spool.finished[slot] for slot in slots[:reached]], spool.folder):
            break
    return spool.log(slots[:reached], reached if reached < len(slots) else None)


def _is_settled(draw: Draw, attempts: list[Attempt], spool: Path) -> bool:
    from ams.scoring.score import score
    from ams.scoring.statistics.decision import decide, settled

    protocol = draw.protocol
    key = draw.as_seen(draw.frozen.key, blind=True, reached=len(attempts))
    findings = findings_of([(each, (spool / each.member("stdout")).read_bytes()) for each in attempts])
    try:
        so_far = score(key, [findings], protocol.matching, auditor=protocol.auditor.name)
    except BadInputError:
        return False
    return settled(decide(so_far, protocol.decision, sequential=True, of_key=draw.frozen.key.counts()))
