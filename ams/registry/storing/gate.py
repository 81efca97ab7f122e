"""The one gate to the public. Whatever enters a ledger, a statement or a site is shown to it first.

It refuses three kinds of secret: what is sealed and not yet revealed, the values of secret environment variables, and
files of credentials. It also refuses what could never be pushed or published for its size.
"""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import cast

from ams.errors import BadInputError
from ams.formats.archive import SALT, Archive, Content
from ams.formats.redaction import holds_secret
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.storing import home
from ams.registry.storing.ledger import Ledger
from ams.registry.storing.settings import Settings
from ams.registry.storing.source import Folder

GITHUB_FILE_BYTES = 100 << 20
# GitHub Pages takes 1 GB, and a tenth is left for the pages.
GITHUB_LEDGER_BYTES = 900 * 10**6
# A smaller file of an item, such as "pass", is the same as many that are no secret.
MIN_ITEM_FILE_BYTES = 32
ARCHIVE_DEPTH = 2
_CREDENTIALS_FILE = re.compile(
    r"(^|/)([^/]*\.env|\.env\.(?!example$|sample$|template$|dist$)[^/]+|\.envrc|[._]netrc|\.pypirc|\.pgpass"
    r"|\.git-credentials|\.aws/credentials|\.docker/config\.json|\.kube/config)$",
    re.IGNORECASE,
)
_PRIVATE_KEY = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])+[A-Za-z0-9+/:, -]{20}")
_SECRET_VARIABLE = re.compile(r"(API_?KEY|ACCESS_KEY|SECRET_KEY|SECRET|TOKEN|PASSWORD|PASSPHRASE)$")
# Their files are made by ams or by an authority, from what is public already.
_DERIVED = (k.Stamp, k.Witnessed, k.Scored, k.Kit)


def size_of(content: Content) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size


def files_within(name: str, content: Content, depth: int = ARCHIVE_DEPTH) -> Iterator[tuple[str, bytes]]:
    """A file and, if it is a zip archive, the files in it, each as NAME/MEMBER."""
    data = content if isinstance(content, bytes) else content.read_bytes()
    yield name, data
    if depth and data.startswith(b"PK\3\4"):
        try:
            archive = Archive(data, name)
            for member in archive.names:
                yield from files_within(f"{name}/{member}", archive.read(member), depth - 1)
        except BadInputError:  # An archive that ams cannot open was looked at as plain bytes.
            return


def public_name(entry: Entry[k.Body], digest: str) -> str:
    """What to call a file that an entry names."""
    if isinstance(entry.body, k.Grade):
        reports = {report: f"the report on {benchmark}" for benchmark, report in entry.body.reports.items()}
        return reports.get(digest, "the grading sheet")
    attachments = entry.body.attachments if isinstance(entry.body, k.Register | k.Result) else {}
    if names := [name for name, of in attachments.items() if of == digest]:
        return next(filter(_CREDENTIALS_FILE.search, names), names[0])
    return getattr(entry.body, "file_name", "") or f"{entry.body.kind}-{digest[:12]}"


class Gate:
    """Knows the secrets of one ledger, as far as this private home and this environment hold them."""

    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self._ledger, self._settings = ledger, settings
        self._incoming_bytes = 0

    def check_entry(self, entry: Entry[k.Body], note: bytes, files: dict[str, Content]) -> None:
        body = entry.body
        if isinstance(body, k.Register):
            self._variables.update(self._declared(cast(Entry[k.Register], entry)))
        self._check_text(f"the {body.kind} entry", note)
        for digest, content in files.items():
            if isinstance(body, k.Reveal):
                self.check_archive(public_name(entry, digest), content)
            elif not isinstance(body, _DERIVED):
                self._check_size(name := public_name(entry, digest), size_of(content))
                self.check_file(name, content)
        # What is sealed now can only be revealed whole, so this is the last moment to leave something out of it.
        if (sealed := _sealed_input(body)) and (archive := home.kept(sealed)):
            self.check_archive("key" if isinstance(body, k.Freeze) else "sealed", archive)

    def check_archive(self, name: str, content: Content) -> None:
        """An archive that is meant to be revealed may hold sealed files, but no credentials."""
        self._check_size(name, size_of(content))
        for member, data in files_within(name, content):
            self._check_credentials(member, data)

    def check_file(self, name: str, content: Content) -> None:
        for member, data in files_within(name, content):
            self._check_credentials(member, data)
            if (what := self._sealed_as(data)) and not self._is_public(data):
                self.refuse(member, f"it is {what}, which is sealed", "Keep it out until that is revealed.")

    def refuse(self, name: str, cause: str, remedy: str) -> None:
        if not self._is_allowed(name):
            allow = f'If it is no secret, add "{name.rpartition("/")[2]}" to `not_secret` in ams.toml.'
            raise BadInputError(name, f"{cause}, and it would become public", f"{remedy} {allow}")

    def is_too_large(self, size: int) -> bool:
        return self._settings.github_limits and size > GITHUB_FILE_BYTES

    def _is_allowed(self, name: str) -> bool:
        return any(fnmatchcase(f"/{name}", f"*/{pattern}") for pattern in self._settings.not_secret)

    def _check_credentials(self, name: str, data: bytes) -> None:
        if _CREDENTIALS_FILE.search(name) and data.strip():
            self.refuse(name, "a file of this name holds credentials", "Take it out.")
        if _PRIVATE_KEY.search(data):
            self.refuse(name, "it holds a private signing key", "Take it out.")
        self._check_text(name, data)

    def _check_text(self, name: str, data: bytes) -> None:
        for variable in self._variables:
            if holds_secret(data, os.environ[variable]) and not self._is_allowed(variable):
                remedy = (
                    "Take it out. If it is in something sealed, which cannot change, revoke the secret and unset "
                    f'the variable. If it is no secret, add "{variable}" to `not_secret` in ams.toml.'
                )
                raise BadInputError(name, f"it holds the value of {variable}, and it would become public", remedy)

    def _check_size(self, name: str, size: int) -> None:
        elsewhere = "If the registry is hosted elsewhere, set `github_limits = false` in ams.toml."
        if self.is_too_large(size):
            cause = f"it has {size:,} bytes, and GitHub refuses every push that holds a file over 100 MiB"
            raise BadInputError(name, cause, f"Split it, or record a file that gives its hash. {elsewhere}")
        self._incoming_bytes += size
        # Small files always pass, so that a full ledger can still be stamped, corrected and closed.
        if (
            self._settings.github_limits
            and size > 1 << 20
            and self._stored_bytes + self._incoming_bytes > GITHUB_LEDGER_BYTES
        ):
            cause = "with it the site would outgrow the 1 GB that GitHub Pages publishes"
            raise BadInputError(name, cause, f"Start another registry. {elsewhere}")

    @cached_property
    def _stored_bytes(self) -> int:
        source = self._ledger.source
        return sum(size_of(source.ledger / path) for path in source.listing()) if isinstance(source, Folder) else 0

    @cached_property
    def _variables(self) -> set[str]:
        """Those that a protocol declares secret, and those with the name and the length of a credential."""
        named = {name for name, value in os.environ.items() if _SECRET_VARIABLE.search(name) and len(value) >= 16}
        return named.union(*map(self._declared, self._ledger.state.all(k.Register)))

    def _declared(self, plan: Entry[k.Register]) -> Iterable[str]:
        if plan.body.form != "protocol" or b"secrets" not in self._ledger.read(plan.body.document):
            return ()
        return os.environ.keys() & self._ledger.protocol(plan).auditor.secrets

    def _is_public(self, data: bytes) -> bool:
        """Whether an earlier entry has published this very file, such as a licence that two plans share."""
        digest, size = home.file_hash(data), self._ledger.checkpoint.size
        return any(digest in entry.body.files() for entry in self._ledger.state.entries.values() if entry.index < size)

    def _sealed_as(self, data: bytes) -> str | None:
        by_hash, by_checksum = self._sealed
        if what := by_hash.get(home.file_hash(data)):
            return what
        candidates = by_checksum.get((len(data), zlib.crc32(data)), ())
        return next(
            (what for archive, member, what in candidates if Archive(archive, archive).read(member) == data), None
        )

    @cached_property
    def _sealed(self) -> tuple[dict[str, str], dict[tuple[int, int], list[tuple[Path, str, str]]]]:
        """Sealed archives and keys' own tables by hash; the files in keys and documents by size and checksum."""
        from ams.registry.storing.frozen import SOURCE_HASH

        state = self._ledger.state
        by_hash = {
            sealed: "an archive from the private home" for sealed in state.sealed if sealed not in state.revealed
        }
        by_checksum: dict[tuple[int, int], list[tuple[Path, str, str]]] = {}
        for entry in state.entries.values():
            if (sealed := _sealed_input(entry.body)) in by_hash and (path := home.kept(sealed)):
                archive, is_key = Archive(path, path), isinstance(entry.body, k.Freeze)
                what = f"part of the {'key' if is_key else 'document'} of entry {entry.index}"
                if SOURCE_HASH in archive:
                    by_hash[archive.read(SOURCE_HASH).decode()] = what
                for member in set(archive.names) - {SALT, SOURCE_HASH}:
                    if archive.size_of(member) >= (MIN_ITEM_FILE_BYTES if is_key else 1):
                        by_checksum.setdefault(archive.checksum(member), []).append((path, member, what))
        return by_hash, by_checksum


def _sealed_input(body: k.Body) -> str:
    """The archive of a key or a document that an entry commits to."""
    if isinstance(body, k.Freeze):
        return body.sealed
    return body.document if isinstance(body, k.Register) and body.form == "sealed" else ""
