"""Register a rule, amend it, and record a document's result."""

import re
import tomllib
import unicodedata
from pathlib import Path

from msgspec.structs import replace

from ams.errors import BadInputError
from ams.formats.disk import read_file
from ams.formats.toml import parse_toml
from ams.records.base import require_slug
from ams.records.entry import Entry
from ams.records.kinds import Register, Result, RuledBody
from ams.records.predictions import Predictions
from ams.records.protocol import Protocol
from ams.registry import home
from ams.registry.registry import Registry
from ams.registry.stamping import clear_to_begin, future_round, stamp_rule, witness_result
from ams.study.protocols import draft_protocol

_PROTOCOL_TABLES = {"study", "auditor", "matching", "parties", "graded"}
_PROTOCOL_REMEDY = "Compare it with protocol.example.toml, or see `ams schema protocol`."


def register(
    registry: Registry, path: Path, *, name: str | None = None, title: str | None = None, sealed: bool = False
) -> Entry[Register]:
    return _record(registry, path, _draft(registry, path, name, title, sealed))


def amend(registry: Registry, study: str, path: Path, reason: str) -> Entry[Register]:
    """The old rule stays in the ledger, and runs made so far are scored under both."""
    old = registry.state.study(study).rule
    title = old.body.title if old.body.form in ("document", "sealed") else None
    body, files = _draft(registry, path, study, title, old.body.form == "sealed")
    renews = old.body.round and not registry.state.study(study).all(RuledBody)  # Its round, if the stamp came late.
    if (body.document, body.auditor_files) == (old.body.document, old.body.auditor_files) and not renews:
        raise BadInputError(path, "it is the rule as registered", "Change it first.")
    return _record(registry, path, (replace(body, amends=old.id, reason=reason), files))


def _record(registry: Registry, path: Path, draft: tuple[Register, list[bytes]]) -> Entry[Register]:
    body, files = draft
    if body.form == "sealed":
        registry.keep_out_of_git([path])
    if not body.amends and body.study in registry.state.studies:
        remedy = f"Give this one another name, or use `ams amend {body.study}`."
        raise BadInputError(path, f"a study named {body.study} is registered already", remedy)
    entry = registry.record(replace(body, round=future_round(registry)), files)
    stamp_rule(registry)
    return entry


def _draft(
    registry: Registry, path: Path, name: str | None, title: str | None, sealed: bool
) -> tuple[Register, list[bytes]]:
    data = read_file(path)
    if not data:
        raise BadInputError(path, "it is empty", "Write the rule first.")
    if name:
        require_slug(name, "a study")
    if sealed:
        # Not even the file's name is public, since it may say what the rule is.
        commitment = home.seal([(f"document/{path.name}", data)])
        return Register(name or f"sealed-{commitment[:8]}", title or "A sealed document", "sealed", commitment), []
    digest, tables = home.file_hash(data), _tables(path, data)
    if "predictions" in tables:
        predictions = parse_toml(data, Predictions, path)
        body = Register(predictions.study, predictions.title, "predictions", digest, path.name)
    elif tables & _PROTOCOL_TABLES:
        body = draft_protocol(registry, path, parse_toml(data, Protocol, path, _PROTOCOL_REMEDY), digest)
    else:
        letters = unicodedata.normalize("NFKD", path.stem.lower()).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^a-z0-9]+", "-", letters).strip("-")[:64] or f"document-{digest[:8]}"
        return Register(name or stem, title or path.name, "document", digest, path.name), [data]
    if name not in (None, body.study) or title not in (None, body.title):
        raise BadInputError(path, f"it is the study {body.study}, with its own title", "Change them in the file.")
    return body, [data]


def _tables(path: Path, data: bytes) -> set[str]:
    if path.suffix.lower() == ".toml":
        return set(parse_toml(data, dict[str, object], path))
    try:
        return set(tomllib.loads(data.decode("utf-8-sig"))) if len(data) < 1 << 20 else set()
    except (ValueError, RecursionError):
        return set()


def record_result(registry: Registry, study: str, path: Path, *, unstamped: bool = False) -> Entry[Result]:
    rule, data = registry.state.study(study).rule, read_file(path)
    if rule.body.form not in ("document", "sealed"):
        raise BadInputError(study, "it is not a registered document", "Use `ams run`, `ams observe` or `ams grade`.")
    beacon = clear_to_begin(registry, rule, unstamped=unstamped, needs_beacon=False)
    entry = registry.record(Result(study, rule.id, beacon, home.file_hash(data), path.name), [data])
    witness_result(registry)
    return entry
