"""Start the auditor once, on one item or on the whole packet, and keep what it says. Nothing here knows a label."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ams.errors import BadInputError, UnavailableError
from ams.execution import sandbox
from ams.formats.archive import is_safe_name, write_tree
from ams.formats.redaction import blot_out
from ams.records.attempts import PACKET, Attempt, Usage
from ams.study.running.bench import Bench
from ams.study.running.usage import USAGE_FILE, read_usage

MAX_SOLUTION_BYTES = 1 << 20
MAX_NAME_BYTES = 1000
# Nothing reads what a failed attempt printed, but a person may want to see how it began.
FAILED_OUTPUT_KEPT = 1 << 14
_FIX = "fix"
_FULL_BELOW = 1 << 20
_FULL_DISK = (b"No space left on device", b"Disk quota exceeded")
_KILLED_IN_A_CONTAINER = 137


class Outcome(NamedTuple):
    """An attempt that went over a limit of output, memory, processes or disk would do so again, and is not retried."""

    made: Attempt
    over_limit: bool


def attempt(bench: Bench, repeat: int, item: str, name: str, tree: Iterable[tuple[str, bytes]]) -> Outcome:
    """`item` is a blind id or PACKET, `name` its file or folder, and `tree` the files to show.

    A fault of this machine is raised, as OSError or UnavailableError, and is no outcome.
    """
    stdout = _clear(bench.spool, Attempt(repeat, item, "ok"))
    with tempfile.TemporaryDirectory(prefix="ams-run-", ignore_cleanup_errors=True) as scratch:
        items, work = Path(scratch, "items"), Path(scratch, "work")
        write_tree(tree, items)
        work.mkdir()
        _require_room(work, _FULL_BELOW)
        launch = bench.launch(items, name, work)
        with stdout.open("wb") as sink:
            done = sandbox.execute(launch, sandboxed=bench.sandboxed, sink=sink)
        work.mkdir(exist_ok=True)  # The auditor may have removed its folder, or locked it.
        work.chmod(0o700)
        made = _judged(repeat, item, done, bench)
        if made.status == "ok" and done.exit_code and _may_have_crashed(stdout):
            made = replace(made, status="error", detail=f"it found nothing, yet exited with code {done.exit_code}")
        kept = {made.member("stderr"): done.stderr} if done.stderr else {}
        if made.status != "ok" and done.ending == "exited":
            # The auditor may have freed the space again as it failed.
            said_so = any(words in done.stderr for words in _FULL_DISK)
            _require_room(work, launch.limits.disk_mb << 20 if said_so else _FULL_BELOW)
        new = set(os.listdir(work)).difference(bench.own_names)  # noqa: PTH208
        if USAGE_FILE in new:
            made = _with_usage(made, work)
        if made.status == "ok" and new - {USAGE_FILE}:
            kept |= _made_files(bench, made, stdout, work, launch.cwd)
    write_tree(kept.items(), bench.spool)
    for path in (stdout, *(bench.spool / member for member in kept)) if bench.auditor.secrets else ():
        blot_out(path, bench.secrets().values())
    if made.status != "ok" and stdout.stat().st_size > FAILED_OUTPUT_KEPT:
        os.truncate(stdout, FAILED_OUTPUT_KEPT)
    return Outcome(made, done.ending not in ("exited", "timeout"))


def _may_have_crashed(stdout: Path) -> bool:
    """Slither exits with one code when it has findings and when it crashes, and then writes an empty log."""
    from ams.formats.sarif.log import read_sarif

    with suppress(BadInputError, UnicodeError):
        return stdout.stat().st_size < FAILED_OUTPUT_KEPT and read_sarif(stdout.read_bytes(), "").may_have_crashed
    return False


def _clear(spool: Path, coming: Attempt) -> Path:
    """Remove what an earlier try left, and give the file for standard output."""
    stdout = spool / coming.member("stdout")
    if stdout.exists():
        (spool / coming.member("stderr")).unlink(missing_ok=True)
        for folder in (coming.member("solutions"), *([] if coming.repeat else [_fixes_folder(coming)])):
            shutil.rmtree(spool / folder, ignore_errors=True)
    stdout.parent.mkdir(parents=True, exist_ok=True)
    return stdout


def _require_room(folder: Path, needed: int) -> None:
    room = os.statvfs(folder)
    if room.f_bavail * room.f_frsize < needed or (room.f_files and not room.f_favail):
        raise UnavailableError(tempfile.gettempdir(), "the temporary folder is full", "Free some space, or set TMPDIR.")


def _judged(repeat: int, item: str, done: sandbox.Execution, bench: Bench) -> Attempt:
    auditor, limits = bench.auditor, bench.protocol.limits
    made = Attempt(repeat, item, "ok", milliseconds=round(done.seconds * 1000))
    if done.ending == "exited" and done.exit_code in auditor.exit_codes:
        return made
    hint = ", as when it runs out of memory" if done.exit_code == _KILLED_IN_A_CONTAINER else ""
    details = {
        "exited": f"it exited with code {done.exit_code}{hint}",
        "timeout": f"it ran for more than {auditor.timeout:g} s",
        "too-much-output": f"it printed more than {auditor.output_limit >> 20} MiB",
        "too-much-memory": f"it used more than {limits.memory_mb:,} MiB of memory",
        "too-many-processes": f"it had more than {limits.processes:,} processes and threads",
        "too-much-disk": f"it wrote more than {limits.disk_mb:,} MiB",
    }
    return replace(made, status="timeout" if done.ending == "timeout" else "error", detail=details[done.ending])


def _with_usage(made: Attempt, work: Path) -> Attempt:
    try:
        usage: Usage = read_usage(read_within(work, USAGE_FILE) or b"")
    except ValueError:
        return replace(made, detail=made.detail or f"its {USAGE_FILE} cannot be read")
    return replace(made, usage=usage)


def last_words(failed: Attempt, stderr: bytes) -> str:
    """Why an attempt failed, with the last line of its standard error."""
    last = stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
    return f"{failed.detail}: {last}" if last else failed.detail


def is_within(folder: Path, name: str) -> bool:
    """Whether a file that someone else names may be published: it is in the folder, and not a hidden one."""
    with suppress(OSError, ValueError, RuntimeError):
        path = (folder / name).resolve()
        shown = not any(part.startswith(".") for part in path.relative_to(folder.resolve()).parts)
        return shown and path.is_file() and os.access(path, os.R_OK)
    return False


def read_within(folder: Path, name: str) -> bytes | None:
    fits = is_within(folder, name) and (folder / name).stat().st_size <= MAX_SOLUTION_BYTES
    return (folder / name).read_bytes() if fits else None


def can_keep(member: str) -> bool:
    """Whether an archive can hold this name. No item has a file of any other, so no fix is lost."""
    try:
        return is_safe_name(member) and len(member.encode()) <= MAX_NAME_BYTES
    except UnicodeEncodeError:
        return False


def _fixes_folder(made: Attempt) -> str:
    return "fixes" if made.item == PACKET else f"fixes/{made.item}"


def _made_files(bench: Bench, made: Attempt, stdout: Path, work: Path, cwd: str) -> Mapping[str, bytes]:
    """The solutions that its findings name, and its fixes, up to the limit of its output."""
    from ams.registry.verifying.runs import findings_of

    named = {solution for _, _, solution, _ in findings_of([(made, stdout.read_bytes())]).solutions() if solution}
    wanted = {made.solution(name): name.removeprefix(f"{cwd}/") for name in sorted(named)}
    if bench.protocol.repairs.ships_fixes and not made.repeat:
        walk = ((Path(folder).relative_to(work / _FIX), names) for folder, _, names in os.walk(work / _FIX))
        fixes = sorted((folder / name).as_posix() for folder, names in walk for name in names)
        wanted |= {f"{_fixes_folder(made)}/{name}": f"{_FIX}/{name}" for name in fixes}
    kept, room = {}, bench.auditor.output_limit
    for member, name in wanted.items():
        if can_keep(member) and (content := read_within(work, name)) is not None:
            if (room := room - len(content) - len(member)) < 0:
                break
            kept[member] = content
    return kept
