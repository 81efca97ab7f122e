"""The private home's copy of each ledger that it signed. Git can drop an entry; this copy cannot.

ledgers/ID/ledger/            laid out like any ledger. ID is that of its first entry
ledgers/ID/set-aside/ROOT/    a history that was given up, whole
ledgers/ID/strays/            files that `ams doctor` took out of ledger/
"""

from collections.abc import Collection, Mapping
from pathlib import Path

from ams.errors import BadInputError
from ams.formats.archive import Content
from ams.registry.storing import home, memory
from ams.registry.storing.journal import Journal, at_rest
from ams.registry.storing.ledger import Ledger, blaming
from ams.registry.storing.source import CHECKPOINT, ENTRIES_PER_FILE, Folder, entries_paths
from ams.tlog.checkpoint import Checkpoint, parse_checkpoint
from ams.tlog.note import parse_note

DOCTOR = "Use `ams doctor`, which mends this."


class SignedCopy:
    def __init__(self, opening: str) -> None:
        self.opening, self.root = opening, home.home() / "ledgers" / opening
        self.set_aside, self.strays = self.root / "set-aside", self.root / "strays"
        self.journal = Journal(self.root, self.root)

    def made(self) -> "SignedCopy":
        (home.folder("ledgers") / self.opening / "ledger").mkdir(parents=True, exist_ok=True)
        return self

    def head(self) -> bytes | None:
        path = self.journal.ledger / CHECKPOINT
        return path.read_bytes() if path.is_file() else None

    def checkpoints(self) -> list[Checkpoint]:
        """What was last signed here. Release 0.1.0 remembered the checkpoint, and kept no copy."""
        remembered = memory.recall("signed", self.opening)
        with blaming(self.journal.ledger / CHECKPOINT, DOCTOR):
            kept = [parse_checkpoint(parse_note(head))] if (head := self.head()) else []
        return [*kept, *([remembered.checkpoint] if remembered else [])]

    def catch_up(self, ledger: Ledger) -> None:
        """Take in what a ledger that extends the copy has gained elsewhere. Call with the lock held."""
        if (head := self.head()) != ledger.signed_checkpoint:
            held, wanted = Folder(self.root).listing(), ledger.paths()
            size = parse_checkpoint(parse_note(head)).size if head else 0
            unchanged = {path for path in held if path.startswith("files/")}
            unchanged |= held.intersection(entries_paths(size - size % ENTRIES_PER_FILE))
            new = {path: Path(ledger.source.where(path)) for path in wanted if path not in unchanged}
            self.write(new, held.difference(wanted))

    def write(self, files: Mapping[str, Content], remove: Collection[str]) -> None:
        self.journal.write(files, remove)
        self.journal.note_committed()


def require_current(root: Path, ledger: Ledger) -> None:
    """Refuse to publish a ledger that lacks something which was signed from this private home."""
    copy = SignedCopy(ledger.state.opening.id)
    with at_rest(root):
        if copy.head() == Folder(root).read(CHECKPOINT):  # Also if an entry was recorded since `ledger` was read.
            return
    for checkpoint in copy.checkpoints():
        if cause := memory.departure(ledger, checkpoint):
            raise BadInputError(root, f"its ledger is not the one last signed from this private home; {cause}", DOCTOR)
