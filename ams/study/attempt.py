"""Start the auditor once, on one item or on the whole packet, and keep what it says. Nothing here knows a label."""

import mmap
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ams.errors import BadInputError
from ams.execution import sandbox
from ams.formats.archive import write_tree
from ams.records.attempts import PACKET, Attempt
from ams.records.protocol import ITEM, ITEMS, Auditor

MAX_SOLUTION_BYTES = 1 << 20
_WORK, _ITEMS, _FIX = "/auditor", "/items", "fix"


@dataclass(frozen=True)
class Bench:
    """What stays the same through a run. `files` is a folder with the auditor's files; `spool` takes its output."""

    auditor: Auditor
    ships_fixes: bool
    files: Path
    spool: Path
    hidden: tuple[Path, ...] = ()

    @property
    def sandboxed(self) -> bool:
        return self.auditor.isolation == "sandbox"

    def environment(self) -> dict[str, str]:
        if missing := [name for name in self.auditor.secrets if name not in os.environ]:
            raise BadInputError(missing[0], "the protocol names this secret, and it is not set", "Export it.")
        path = sandbox.environment({})["PATH"] + ("" if self.sandboxed else ":" + os.environ.get("PATH", ""))
        return {"PATH": path} | {name: os.environ[name] for name in self.auditor.secrets}

    def check(self) -> None:
        """Refuse what would make every attempt fail, before a run is logged."""
        program, path = self.auditor.command[0], self.environment()["PATH"]
        if self.sandboxed:
            sandbox.require()
        if not (shutil.which(program, path=path) or (self.files / program).is_file()):
            remedy = "Install it beside ams or for the whole system, or list it under `auditor.files`."
            raise BadInputError(program, "the auditor's command is not found", remedy)


def attempt(bench: Bench, repeat: int, item: str, name: str, tree: Iterable[tuple[str, bytes]]) -> Attempt:
    """`item` is a blind id or PACKET, `name` its file or folder, and `tree` the files to show."""
    auditor, env = bench.auditor, bench.environment()
    stdout, stderr = (bench.spool / Attempt(repeat, item, "ok").member(stream) for stream in ("stdout", "stderr"))
    stderr.unlink(missing_ok=True)  # An interrupted attempt may have left it.
    stdout.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="ams-run-", ignore_cleanup_errors=True) as scratch,
        stdout.open("wb") as sink,
    ):
        items, work, own = Path(scratch, "items"), Path(scratch, "work"), os.listdir(bench.files)  # noqa: PTH208
        write_tree(tree, items)
        work.mkdir()
        if bench.sandboxed:
            root, cwd, shown = _ITEMS, _WORK, {_ITEMS: items} | {f"{_WORK}/{each}": bench.files / each for each in own}
        else:
            root, cwd, shown = str(items), str(work), {}
            shutil.copytree(bench.files, work, dirs_exist_ok=True)
        command = [word.replace(ITEMS, root).replace(ITEM, f"{root}/{name}") for word in auditor.command]
        limits = auditor.network, auditor.timeout, auditor.output_limit
        launch = sandbox.Launch(command, cwd, shown, {_WORK: work}, bench.hidden, env, *limits)
        done = sandbox.execute(launch, sandboxed=bench.sandboxed, sink=sink)
        sink.close()
        made = _outcome(repeat, item, done, auditor)
        kept = {made.member("stderr"): done.stderr} if done.stderr else {}
        if made.status == "ok" and len(os.listdir(work)) > len(own):  # noqa: PTH208
            kept |= _made_files(bench, made, stdout, work, cwd)
    write_tree(kept.items(), bench.spool)
    for path in (stdout, *(bench.spool / member for member in kept)) if auditor.secrets else ():
        _blot_out(path, [env[name].encode() for name in auditor.secrets])
    return made


def _outcome(repeat: int, item: str, done: sandbox.Execution, auditor: Auditor) -> Attempt:
    if done.ending == "timeout":
        return Attempt(repeat, item, "timeout", f"it ran for more than {auditor.timeout:g} s")
    if done.ending == "too-much-output":
        return Attempt(repeat, item, "error", f"it printed more than {auditor.output_limit >> 20} MiB")
    if done.exit_code not in auditor.exit_codes:
        return Attempt(repeat, item, "error", f"it exited with code {done.exit_code}")
    return Attempt(repeat, item, "ok")


def is_within(folder: Path, name: str) -> bool:
    """Whether a file that someone else names may be published: it is in the folder, and not a hidden one."""
    with suppress(OSError, ValueError, RuntimeError):
        path = (folder / name).resolve()
        return path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder.resolve()).parts)
    return False


def read_within(folder: Path, name: str) -> bytes | None:
    fits = is_within(folder, name) and (folder / name).stat().st_size <= MAX_SOLUTION_BYTES
    return (folder / name).read_bytes() if fits else None


def _made_files(bench: Bench, made: Attempt, stdout: Path, work: Path, cwd: str) -> Mapping[str, bytes]:
    """The solutions that its findings name, and its fixes, up to the limit of its output."""
    from ams.registry.runs import findings_of

    named = {solution for _, _, solution, _ in findings_of([(made, stdout.read_bytes())]).solutions() if solution}
    wanted = {made.solution(name): name.removeprefix(f"{cwd}/") for name in sorted(named)}
    if bench.ships_fixes and not made.repeat:
        prefix = "fixes" if made.item == PACKET else f"fixes/{made.item}"
        fixes = [path.relative_to(work / _FIX).as_posix() for path in sorted((work / _FIX).rglob("*"))]
        wanted |= {f"{prefix}/{name}": f"{_FIX}/{name}" for name in fixes if "\\" not in name}
    kept, room = {}, bench.auditor.output_limit
    for member, name in wanted.items():
        if (content := read_within(work, name)) is not None and (room := room - len(content)) >= 0:
            kept[member] = content
    return kept


def _blot_out(path: Path, secrets: list[bytes]) -> None:
    """Raw output is published with the key, so a secret that the auditor echoes must not stay in it."""
    if path.stat().st_size:
        with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
            for secret in filter(lambda secret: len(secret) >= 8, secrets):
                at = -1
                while (at := content.find(secret, at + 1)) >= 0:
                    content[at : at + len(secret)] = b"*" * len(secret)
