"""A preregistration in one zip archive: its files to read, and the proof that they were registered when it says.

README.txt          what this is, and how to check it
proof.json          a proof file
plan-N/...          the files of the plan of entry N, for each version
result-N/...        the files of the result of entry N
sealed-N.zip        the archive that entry N commits to, which ties a sealed plan's files to it

Nothing in it is compressed, so its bytes depend on the ledger alone.
"""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ams.errors import BadInputError, CheckFailedError
from ams.formats.archive import Archive, archive_bytes, is_safe_name
from ams.formats.disk import read_file
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.state import Study
from ams.registry.storing import home
from ams.registry.storing.ledger import Ledger, blaming
from ams.registry.verifying.documents import Document, document_of, unsealed
from ams.registry.verifying.excerpt import REMEDY
from ams.registry.verifying.proof_files import Pair, ProofFile, check_proof, proof_bytes
from ams.registry.verifying.verify import Verified
from ams.tlog.trust import Trust

README, PROOF = "README.txt", "proof.json"
# It says nothing of any one study, so that it cannot be made to say something false of it.
_README = b"""This archive is a preregistration, with the evidence of when it was made.

plan-N/       The plan, as registered in entry N of the registry's ledger. A higher N is an amendment.
result-N/     A result, if one was recorded.
sealed-N.zip  If the plan was sealed: the same files, with the random salt that ties them to the ledger.
proof.json    The signed entries, and any timestamps from outside parties.

You can read the files as they are. To check, offline, that each is the registered one and that the plan came first,
give this archive, unchanged, to the program ams:

    ams predates THIS-ARCHIVE.zip

A sealed plan, or a large file, may have been left out; that command says so.
"""


def first_pair(study: Study) -> tuple[Entry[k.Register], Entry[k.StudyBody] | None]:
    """A study's first result, or else its first run, and the plan that it began under."""
    if not (result := study.first_result or study.first_run):
        return study.rule, None
    return study.state.get(study.beginning(result).body.rule, k.Register), study.state.get(result.id, k.StudyBody)


def _recorded(study: Study) -> list[Entry[k.Register] | Entry[k.Result]]:
    return [*study.rules, *study.all(k.Result)]


def _sealed_member(entry: Entry[k.Body]) -> str:
    return f"sealed-{entry.index}.zip"


def _members(entry: Entry[k.Body], document: Document) -> dict[str, str]:
    """The name of each file of a document, by its name in the archive."""
    folder = f"{'plan' if isinstance(entry.body, k.Register) else 'result'}-{entry.index}"
    return {f"{folder}/{name if is_safe_name(name) else digest}": name for name, digest in document.hashes.items()}


def proof_archive(
    verified: Verified,
    plan: Entry[k.Register],
    result: Entry[k.StudyBody] | None,
    *,
    unsealing: bool = False,
    room: int = 400 << 20,
) -> bytes:
    """`unsealing` takes sealed plans from the private home. Files past `room` bytes in all are left out."""
    ledger = verified.ledger
    members = [(README, _README), (PROOF, proof_bytes(verified, plan, result))]
    for entry in _recorded(ledger.state.study(plan.body.study)):
        for member, data in _enclosures(ledger, entry, unsealing):
            if len(data) <= room:
                members.append((member, data))
                room -= len(data)
            elif member == _sealed_member(entry):
                break
    return archive_bytes(members, compress=False)


def _enclosures(
    ledger: Ledger, entry: Entry[k.Register] | Entry[k.Result], unsealing: bool
) -> Iterator[tuple[str, bytes]]:
    if isinstance(body := entry.body, k.Register) and body.form == "sealed":
        if body.document in ledger.state.revealed:
            sealed = ledger.read(body.document)
        elif not unsealing:
            return
        elif not (kept := home.kept(body.document)) or home.file_hash(sealed := read_file(kept)) != body.document:
            cause = f"the plan sealed at entry {entry.index} is missing from the private home, or damaged"
            raise BadInputError(body.study, cause, "Set AMS_HOME as it was, or restore it from a backup.")
        yield _sealed_member(entry), sealed
        document: Document | None = unsealed(Archive(sealed, body.study), body.title)
    else:
        document = document_of(ledger, entry)
    if document:
        yield from ((member, document.read(name)) for member, name in _members(entry, document).items())


def is_proof_archive(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    archive = Archive(path, path)
    return PROOF in archive and README in archive


def read_proof_archive(path: Path, trust: Trust) -> tuple[Pair, list[str]]:
    """Checks the proof, and every file against it. Also returns sentences on which files that covered."""
    archive = Archive(read_file(path), path)
    with blaming(path, REMEDY):
        try:
            proof = msgspec.json.decode(archive.read(PROOF), type=ProofFile)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise BadInputError(PROOF, f"it is not a proof file ({error})") from None
    checked, plan, _ = pair = check_proof(proof, path, trust)
    notes, known = [], {README, PROOF}
    with blaming(path, REMEDY):
        for entry in _recorded(checked.ledger.state.study(plan.body.study)):
            if not (document := _enclosed_document(checked.ledger, entry, archive)):
                notes.append(f"The plan of entry {entry.index} is sealed, and is not in this archive.")
                continue
            members = _members(entry, document)
            for member in (present := [member for member in members if member in archive]):
                if home.file_hash(archive.read(member)) != document.hashes[members[member]]:
                    raise CheckFailedError(f"{path}, {member}", f"it is not the file of entry {entry.index}", REMEDY)
            known.update(present, [_sealed_member(entry)] if _is_sealed(entry) else [])
            notes.append(_coverage(entry, list(members), present))
    if strays := sorted(set(archive.names) - known):
        raise CheckFailedError(f"{path}, {strays[0]}", "no entry accounts for this file", REMEDY)
    if archive.read(README) != _README:
        notes.append(f"{README} is not the one that this ams writes, and nothing vouches for it.")
    return pair, notes


def _is_sealed(entry: Entry[k.Body]) -> bool:
    return isinstance(entry.body, k.Register) and entry.body.form == "sealed"


def _enclosed_document(ledger: Ledger, entry: Entry[k.Register] | Entry[k.Result], archive: Archive) -> Document | None:
    if not (isinstance(entry.body, k.Register) and _is_sealed(entry)):
        return document_of(ledger, entry)
    if (member := _sealed_member(entry)) not in archive:
        return None
    if home.file_hash(sealed := archive.read(member)) != entry.body.document:
        raise CheckFailedError(f"{archive.where}, {member}", f"it is not what entry {entry.index} sealed", REMEDY)
    return unsealed(Archive(sealed, member), entry.body.title)


def _coverage(entry: Entry[k.Body], members: list[str], present: list[str]) -> str:
    folder, missing = members[0].split("/")[0], sorted(set(members).difference(present))
    said = f"{folder}/ holds {len(present):,} of the {len(members):,} files of entry {entry.index}, each unchanged."
    if not missing:
        return f"{folder}/ holds every file of entry {entry.index}, unchanged."
    return f"{said} It lacks {', '.join(missing[:10])}{' and more' if missing[10:] else ''}."
