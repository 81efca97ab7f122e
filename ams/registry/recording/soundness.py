"""What must hold before an entry is signed: git will keep it, a clone will verify, and it forks nothing."""

import os
from pathlib import Path

from ams.errors import BadInputError, CheckFailedError
from ams.registry.storing import home, memory, vcs
from ams.registry.storing.journal import Journal
from ams.registry.storing.ledger import Ledger, blaming
from ams.registry.storing.signed import DOCTOR, SignedCopy
from ams.registry.storing.source import CHECKPOINT, Folder, file_path
from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.note import parse_note

_OFFLINE = "Go online. If no other machine has recorded since your last pull, `ams --assume-current` works offline."


def require_recordable(repository: vcs.Repository, journal: Journal, ledger: Ledger) -> None:
    if obstacle := repository.obstacle():
        remedy = "Use `ams doctor`, which mends this or says how to."
        raise BadInputError(repository.root, f"{obstacle}, and could drop an entry recorded now", remedy)
    folder = Folder(repository.root)
    held, wanted = folder.listing(), set(ledger.paths())
    if missing := wanted - held:
        raise CheckFailedError(folder.where(min(missing)), "it is missing", DOCTOR)
    if strays := held - wanted:
        raise CheckFailedError(folder.where(min(strays)), "no entry accounts for this file", DOCTOR)
    # Only files that changed since the last look are hashed again.
    marker = journal.work / "files-checked"
    since = marker.stat().st_mtime_ns if marker.exists() else 0
    for path in wanted:
        file = folder.where(path)
        changed = path.startswith("files/") and os.stat(file).st_ctime_ns >= since  # noqa: PTH116
        if changed and path != file_path(home.file_hash(Path(file))):
            raise CheckFailedError(file, "it does not match its hash", DOCTOR)
    marker.touch()


def require_latest(repository: vcs.Repository, copy: SignedCopy, ledger: Ledger, *, fetch: bool) -> None:
    heads = [("the ledger last signed from this private home", head) for head in copy.checkpoints()]
    if fetch:
        repository.fetch(_OFFLINE)
    names = {vcs.RECORDED: "the ledger last committed in this clone"}
    names |= {branch: branch.removeprefix("refs/remotes/") for branch in repository.published()}
    for revision, name in names.items():
        if signed := repository.read(revision, f"ledger/{CHECKPOINT}"):
            with blaming(f"{revision}:ledger/{CHECKPOINT}", DOCTOR):
                heads.append((name, parse_checkpoint(parse_note(signed))))
    for name, head in heads:
        if head.origin == ledger.state.origin and (cause := memory.departure(ledger, head)):
            raise BadInputError(repository.root, f"recording would sign a fork of {name}; {cause}", DOCTOR)
