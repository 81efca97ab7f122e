"""Register a plan, amend it, and record a document's result."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import replace

from ams.errors import BadInputError
from ams.formats.front_matter import FrontMatter, is_markdown, read_front_matter
from ams.formats.text import as_utf8
from ams.formats.toml import parse_toml
from ams.records.base import in_words, require_slug
from ams.records.entry import Entry
from ams.records.kinds import Register, Result, RuledBody
from ams.records.kinds.registrations import Author, Cover
from ams.records.predictions import Predictions
from ams.records.protocol import Protocol
from ams.registry.recording.registry import Registry
from ams.registry.recording.stamping import clear_to_begin, future_round, stamp_rule, witness_result
from ams.registry.storing import home
from ams.registry.storing.batch import now
from ams.registry.verifying.documents import COVER, FOLDER, Document, document_of
from ams.study.gathering import Gathered, gather, resolve_commit
from ams.study.plan_templates import require_filled
from ams.study.protocols import PROTOCOL_REMEDY, draft_protocol

B = TypeVar("B", Register, Result)
Paths = Path | Sequence[Path]
_PROTOCOL_TABLES = {"study", "auditor", "matching", "parties", "graded"}


@dataclass(frozen=True)
class Given:
    """What the user says of a plan beside its files. It overrules the main file's front matter."""

    title: str | None = None
    authors: tuple[Author, ...] = ()
    abstract: str | None = None
    commit: str | None = None
    reveal_by: date | None = None


@dataclass(frozen=True)
class Draft(Generic[B]):
    """An entry that is not yet recorded. A sealed plan has its commitment only once it is."""

    body: B
    cover: Cover
    gathered: Gathered


def register(
    registry: Registry, paths: Paths, *, name: str | None = None, title: str | None = None, sealed: bool = False
) -> Entry[Register]:
    return record_plan(registry, draft_plan(registry, paths, Given(title), name=name, sealed=sealed))


def amend(registry: Registry, study: str, paths: Paths, reason: str) -> Entry[Register]:
    return record_plan(registry, draft_amendment(registry, study, paths, reason, Given()))


def record_result(registry: Registry, study: str, paths: Paths, *, unstamped: bool = False) -> Entry[Result]:
    return record_drafted_result(registry, draft_result(registry, study, paths), unstamped=unstamped)


def draft_plan(
    registry: Registry, paths: Paths, given: Given, *, name: str | None = None, sealed: bool = False
) -> Draft[Register]:
    if name:
        require_slug(name, "a study")
    draft = _draft(registry, paths, given, name, sealed, earlier=None)
    if (study := draft.body.study) in registry.state.studies:
        remedy = f"Give this one another name, or use `ams amend {study}`."
        raise BadInputError(draft.gathered.first, f"a study named {study} is registered already", remedy)
    return draft


def draft_amendment(registry: Registry, name: str, paths: Paths, reason: str, given: Given) -> Draft[Register]:
    """The old plan stays in the ledger, and runs so far are scored under both. What is not said anew is kept."""
    study = registry.state.study(name)
    old, sealed = study.rule, study.rule.body.form == "sealed"
    before = document_of(registry.ledger, old)
    draft = _draft(registry, paths, given, name, sealed, before)
    body = replace(draft.body, amends=old.id, reason=reason)
    if sealed:
        still_due = None if study.revealed else old.body.reveal_by
        body = replace(body, title=given.title or old.body.title, reveal_by=given.reveal_by or still_due)
    renews = old.body.round and not study.all(RuledBody)  # Its round, if the stamp came late.
    same = all(getattr(body, each) == getattr(old.body, each) for each in ("auditor_files", "pins", "reveal_by"))
    if before and same and not renews:
        main, was = draft.cover.file_name, dict(before.hashes)
        same_main = was.pop(before.cover.file_name) == home.file_hash(draft.gathered.contents[main])
        if same_main and was == draft.gathered.hashes(main) and replace(before.cover, file_name=main) == draft.cover:
            raise BadInputError(draft.gathered.first, "it is the plan as registered", "Change it first.")
    return Draft(body, draft.cover, draft.gathered)


def record_plan(registry: Registry, draft: Draft[Register]) -> Entry[Register]:
    body, contents = draft.body, draft.gathered.contents
    if body.form == "sealed":
        # Not even the files' names are public, since they may say what the plan is.
        if not registry.dry_run:
            registry.keep_out_of_git(draft.gathered.named)
        members = [(FOLDER + name, data) for name, data in sorted(contents.items())]
        commitment = home.seal([(COVER, msgspec.json.encode(draft.cover)), *members])
        body, contents = replace(body, study=body.study or f"sealed-{commitment[:8]}", document=commitment), {}
    pins = [home.folder("sealed") / body.pins] if body.pins else []
    try:
        entry = registry.record(replace(body, round=future_round(registry)), [*contents.values(), *pins])
    finally:
        if registry.dry_run and body.form == "sealed":
            (home.folder("sealed") / body.document).unlink()
    stamp_rule(registry)
    return entry


def _draft(
    registry: Registry, paths: Paths, given: Given, name: str | None, sealed: bool, earlier: Document | None
) -> Draft[Register]:
    gathered = gather(paths, Path(registry.location), registry.warn)
    main = gathered.main()
    path, data = gathered.paths[main], gathered.contents[main]
    if not data:
        raise BadInputError(path, "it is empty", "Write the plan first.")
    cover = _cover(gathered, main, given, earlier)
    if given.reveal_by and not sealed:
        raise BadInputError("--reveal-by", "only a sealed plan is revealed later", "Register it with --sealed.")
    if given.reveal_by and given.reveal_by < now().date():
        raise BadInputError("--reveal-by", f"{given.reveal_by} is past", "Give a day to come.")
    if sealed:
        body = Register(name or "", given.title or "A sealed document", "sealed", "", reveal_by=given.reveal_by)
        return Draft(body, cover, gathered)
    digest, tables = home.file_hash(data), set() if gathered.first.is_dir() else _tables(path, data)
    if "predictions" in tables:
        predictions = parse_toml(data, Predictions, path)
        body = Register(predictions.study, predictions.title, "predictions", digest)
    elif tables & _PROTOCOL_TABLES:
        body = draft_protocol(registry, path, parse_toml(data, Protocol, path, PROTOCOL_REMEDY), digest)
    else:
        body = Register(name or _study_name(gathered.first, digest), cover.title, "document", digest)
    if name not in (None, body.study) or given.title not in (None, body.title):
        raise BadInputError(path, f"it is the study {body.study}, with its own title", "Change them in the file.")
    body = replace(body, file_name=main, attachments=gathered.hashes(main), commit=cover.commit)
    body = replace(body, authors=cover.authors, abstract=cover.abstract)
    return Draft(body, replace(cover, title=body.title), gathered)


def _newly_written(gathered: Gathered, main: str, earlier: Document | None) -> FrontMatter:
    """What the main file says of itself and did not say before. The rest may have been overruled by an option."""
    if not is_markdown(main):
        return FrontMatter()
    path = gathered.paths[main]
    require_filled(text := as_utf8(gathered.contents[main], str(path)).decode(), path)
    written, before = read_front_matter(text, path), FrontMatter()
    if earlier and is_markdown(name := earlier.cover.file_name) and earlier.cover.title != name:
        with suppress(BadInputError):
            before = read_front_matter(as_utf8(earlier.read(name), name).decode(), name)
    return FrontMatter(
        written.title if written.title != before.title else "",
        written.authors if written.authors != before.authors else (),
        written.abstract if written.abstract != before.abstract else "",
    )


def _cover(gathered: Gathered, main: str, given: Given, earlier: Document | None) -> Cover:
    path, written = gathered.paths[main], _newly_written(gathered, main, earlier)
    kept = earlier.cover if earlier else Cover(gathered.first.resolve().name if gathered.first.is_dir() else main, main)
    cover = Cover(
        given.title or written.title or kept.title,
        main,
        given.authors or written.authors or kept.authors,
        (written.abstract or kept.abstract) if given.abstract is None else given.abstract.strip(),
        resolve_commit(given.commit, gathered) if given.commit else "",
    )
    try:
        return msgspec.convert(msgspec.to_builtins(cover), Cover)
    except msgspec.ValidationError as error:
        remedy = "A title may have 300 characters and an abstract 10,000, and there may be 500 authors."
        raise BadInputError(path, in_words(error), remedy) from None


def _study_name(first: Path, digest: str) -> str:
    stem = first.resolve().name if first.is_dir() else first.stem
    letters = unicodedata.normalize("NFKD", stem.lower()).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", letters).strip("-")[:64] or f"document-{digest[:8]}"


def _tables(path: Path, data: bytes) -> set[str]:
    if path.suffix.lower() == ".toml":
        return set(parse_toml(data, dict[str, object], path))
    try:
        return set(tomllib.loads(data.decode("utf-8-sig"))) if len(data) < 1 << 20 else set()
    except (ValueError, RecursionError):
        return set()


def draft_result(registry: Registry, study: str, paths: Paths, commit: str | None = None) -> Draft[Result]:
    plan = registry.state.study(study).rule
    if plan.body.form not in ("document", "sealed"):
        raise BadInputError(study, "it is not a registered document", "Use `ams run`, `ams observe` or `ams grade`.")
    gathered = gather(paths, Path(registry.location), registry.warn)
    planned = document_of(registry.ledger, plan)
    main = gathered.main(passing_over=set(planned.hashes.values()) if planned else ())
    cover = Cover(main, main, commit=resolve_commit(commit, gathered) if commit else "")
    digest = home.file_hash(gathered.contents[main])
    return Draft(Result(study, plan.id, None, digest, main, gathered.hashes(main), cover.commit), cover, gathered)


def record_drafted_result(registry: Registry, draft: Draft[Result], *, unstamped: bool = False) -> Entry[Result]:
    plan = registry.state.get(draft.body.rule, Register)
    beacon = None if registry.dry_run else clear_to_begin(registry, plan, unstamped=unstamped, needs_beacon=False)
    entry = registry.record(replace(draft.body, beacon=beacon), draft.gathered.contents.values())
    witness_result(registry)
    return entry
