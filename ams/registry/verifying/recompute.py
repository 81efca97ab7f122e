"""Recompute what entries claim from the files that they rest on. No code from a ledger is ever run.

Each function raises FormatError on a wrong claim, and returns why it could not check one, or None.
"""

from typing import Any

import msgspec

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.predictions import Exhibit
from ams.registry.storing.frozen import open_key
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.runs import Run
from ams.scoring import graded, predictions
from ams.scoring.methods import FIRST, METHODS
from ams.scoring.statistics.draw import draw_hash
from ams.tlog.encoding import FormatError, from_utf8

SEALED_KEY = "the key is not revealed yet"
SEALED_OUTPUT = "the run's output is not revealed yet"


def _same(what: str, signed: object, recomputed: object) -> None:
    if signed != recomputed:
        path, was, found = _difference(what, msgspec.to_builtins(signed), msgspec.to_builtins(recomputed))
        raise FormatError(f"it gives {path} as {was!r:.200}, but recomputing gives {found!r:.200}")


def _difference(path: str, signed: Any, recomputed: Any) -> tuple[str, Any, Any]:
    if isinstance(signed, dict) and isinstance(recomputed, dict):
        for name in {**signed, **recomputed}:
            if signed.get(name) != recomputed.get(name):
                return _difference(f"{path}.{name}", signed.get(name), recomputed.get(name))
    return path, signed, recomputed


def _require_method(named: str, *known: str) -> None:
    # Were an unknown method only listed, naming one would let any number through.
    if named not in known:
        raise FormatError(f"it names the method {named!r}, which this ams does not know; a newer one may")


def freeze(ledger: Ledger, entry: Entry[k.Freeze]) -> str | None:
    if not ledger.can_open(entry.body.sealed):
        return f"its counts: {SEALED_KEY}"
    key = open_key(ledger, entry).key
    _same("counts", entry.body.counts, key.counts())
    if entry.body.corrects and key.items != open_key(ledger, ledger.state.key_versions(entry.body.name)[0]).key.items:
        raise FormatError("an erratum changes labels, but this one adds or drops items")
    return None


def register(ledger: Ledger, entry: Entry[k.Register]) -> str | None:
    body = entry.body
    if body.form == "predictions":
        document = ledger.predictions(entry)
        _same("study and title", (body.study, body.title), (document.study, document.title))
    elif body.form in ("protocol", "graded"):
        protocol = ledger.protocol(entry)
        key = ledger.state.get(body.key, k.Freeze).body.name if body.key else None
        _same("study, title and key", (body.study, body.title, key), (protocol.study, protocol.title, protocol.key))
    return None


def start(ledger: Ledger, entry: Entry[k.Start]) -> str | None:
    body = entry.body
    if body.how == "observation":
        return None
    run = _run(ledger, entry)
    _check_confinement(run, body.how)
    if not ledger.can_open(run.study.keys[0].body.sealed):
        return f"its sample and blind ids: {SEALED_KEY}"
    blind_ids = run.draw.blind_ids.values()
    if (body.items, body.draw) != (len(blind_ids), draw_hash(blind_ids)):
        if run.study.all(k.Abandon) and not run.study.of_run(entry, k.Scored):
            return "its sample and blind ids are wrong; it has no score, and the study was abandoned"
        raise FormatError("its sample and blind ids are not those that the salt, the beacon and the plan give")
    return None


def resume(ledger: Ledger, entry: Entry[k.Resume]) -> str | None:
    _check_confinement(_run(ledger, ledger.state.get(entry.body.run, k.Start)), entry.body.how)
    return None


def _check_confinement(run: Run, how: k.How) -> None:
    auditor = run.draw.protocol.auditor
    if how == "sandbox" and not (auditor.command and auditor.isolation == "sandbox"):
        raise FormatError("it claims a sandbox, and its protocol runs no command in one")


def _run(ledger: Ledger, entry: Entry[k.Start]) -> Run:
    return Run(ledger, ledger.state.study(entry.body.study), entry)


def score(ledger: Ledger, entry: Entry[k.Scored]) -> str | None:
    body, state = entry.body, ledger.state
    _require_method(body.method, *METHODS)
    run, key = Run.behind(ledger, entry), state.get(body.key, k.Freeze)
    if not ledger.can_open(key.body.sealed):
        return SEALED_KEY
    if not ledger.can_open(state.get(body.output, k.Output).body.sealed):
        return SEALED_OUTPUT
    recomputed = run.score(state.get(body.rule, k.Register), key)
    if body.score != recomputed and (standing := run.study.score(run.start, body.rule)) and standing.id != entry.id:
        return f"it is wrong, and entry {standing.index} corrects it"
    _same("score", body.score, recomputed)
    return None


def observe(ledger: Ledger, entry: Entry[k.Observe]) -> str | None:
    body, state = entry.body, ledger.state
    if body.exhibit:
        ledger.read_json(body.exhibit, Exhibit)
    _require_method(body.method, predictions.METHOD)
    registered = ledger.predictions(state.get(state.get(body.run, k.Start).body.rule, k.Register))
    _same("verdicts", body.verdicts, predictions.judge(registered, body.observations))
    return None


def grade(ledger: Ledger, entry: Entry[k.Grade]) -> str | None:
    from ams.formats.grading import read_reviews

    body = entry.body
    _require_method(body.method, graded.METHOD)
    plan = ledger.protocol(ledger.state.get(body.rule, k.Register)).graded
    assert plan, "a graded plan has been checked to hold a [graded] table"
    reviews = read_reviews(ledger.read(body.sheet), "its sheet", plan, FIRST)
    _same("ratings", body.ratings, {benchmark: review.rating for benchmark, review in reviews.items()})
    return None


def standard(ledger: Ledger, entry: Entry[k.Standard]) -> str | None:
    from_utf8(ledger.read(entry.body.text), "its text")
    return None


def comment(ledger: Ledger, entry: Entry[k.Comment]) -> str | None:
    if entry.id not in ledger.state.removed:
        ledger.read_json(entry.body.words, k.Words)
    return None


def correction(ledger: Ledger, entry: Entry[k.Correction]) -> str | None:
    from ams.scoring.standings.deadline import due

    due(entry.body.calendar, entry.body.reported)
    return None
