"""Admission of keys, rules, runs and results: each must name earlier entries that fit it."""

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.state import State, Study
from ams.tlog.encoding import FormatError


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise FormatError(otherwise)


def _study(state: State, body: k.StudyBody) -> Study:
    _require(body.study in state.studies, f"no study named {body.study} is registered before it")
    return state.study(body.study)


def _seal(state: State, entry: Entry[k.Body], archive: str, opened_with: str) -> None:
    _require(archive not in state.sealed, "an earlier entry commits to the same sealed archive")
    state.sealed[archive], state.sealed_by[archive] = opened_with, entry.id


def freeze(state: State, entry: Entry[k.Freeze]) -> None:
    """Requires a new name, or an erratum to the latest version of a key."""
    body = entry.body
    versions = state.keys.get(body.name, [])
    counts, checks = body.counts, body.checks
    _require(
        (len(counts.kinds), len(counts.sources), len(counts.classes)) == (4, 4, 2), "its counts lack a kind or mode"
    )
    pairs = checks.planted_proved, checks.real_proved, checks.controls_confirmed
    _require(all(part <= whole for part, whole in pairs), "a count exceeds its total")
    if body.corrects:
        _require(versions[-1:] == [body.corrects], f"it does not correct the latest version of the key {body.name}")
        _require(body.reason.strip(), "an erratum gives its reason")
    else:
        _require(not versions, f"a key is frozen under the name {body.name} already")
    _seal(state, entry, body.sealed, state.get(versions[0], k.Freeze).body.sealed if versions else body.sealed)
    state.keys[body.name] = [*versions, entry.id]


def reveal(state: State, entry: Entry[k.Reveal]) -> None:
    """Requires an earlier commitment, and that the key behind it is revealed first."""
    archive = entry.body.sealed
    _require(archive in state.sealed, f"it reveals {archive[:12]}, which matches no commitment")
    _require(archive not in state.revealed, f"{archive[:12]} is revealed already")
    key = state.sealed[archive]
    _require(key == archive or key in state.revealed, f"it reveals {archive[:12]} before the key that it needs")
    state.revealed[archive] = entry.index


def register(state: State, entry: Entry[k.Register]) -> None:
    """Requires a new study, or an amendment to its latest plan that keeps its key and form."""
    body = entry.body
    _require((body.form == "protocol") == bool(body.key), "a protocol names a key, and no other plan does")
    if body.key:
        _require(not state.get(body.key, k.Freeze).body.corrects, "it names an erratum, not the key as frozen")
    if body.amends:
        rule = _study(state, body).rule
        _require(rule.id == body.amends, "it does not amend the study's latest plan")
        _require((rule.body.form, rule.body.key) == (body.form, body.key), "an amendment keeps the key and the form")
        _require(body.reason.strip(), "an amendment gives its reason")
    else:
        _require(body.study not in state.studies, f"a study named {body.study} is registered already")
    if body.form == "sealed":
        _seal(state, entry, body.document, body.document)
    if body.key and not body.amends:
        state.users.setdefault(body.key, []).append(body.study)


def abandon(state: State, entry: Entry[k.Abandon]) -> None:
    """Ends a study, once."""
    _require(not _study(state, entry.body).all(k.Abandon), "the study is abandoned already")


def _ruled(state: State, entry: Entry[k.RuledBody], *forms: str) -> None:
    study = _study(state, entry.body)
    rule = study.rule
    _require(not study.all(k.Abandon), "the study was abandoned")
    _require(rule.id == entry.body.rule, "it does not name the study's latest plan")
    _require(rule.index < entry.saw[0], "its author had not seen the plan")
    _require(rule.body.form in forms, f"a study of the form '{rule.body.form}' takes no such entry")
    _require(rule.body.round or not entry.body.beacon, "it holds a beacon round, but the plan names none")


def start(state: State, entry: Entry[k.Start]) -> None:
    """Requires the study's latest plan, and the beacon round that it names."""
    observing = entry.body.how == "observation"
    _ruled(state, entry, "predictions" if observing else "protocol")
    _require(observing != bool(entry.body.draw), "a run on a key names its draw, and no other does")
    # Otherwise the runner could pick the better of two draws.
    _require(observing or entry.body.beacon or not _study(state, entry.body).rule.body.round, "it lacks the beacon")


def result(state: State, entry: Entry[k.Result]) -> None:
    """Requires the latest plan of a study of documents."""
    _ruled(state, entry, "document", "sealed")


def grade(state: State, entry: Entry[k.Grade]) -> None:
    """Requires the latest plan of a study of graded reports, and a report for each rating."""
    _ruled(state, entry, "graded")
    _require(entry.body.ratings.keys() == entry.body.reports.keys(), "each rating needs its report")


def _run(state: State, body: k.RunBody, *, finished: bool) -> tuple[Study, Entry[k.Start]]:
    study, run = _study(state, body), state.get(body.run, k.Start)
    _require(run.body.study == body.study, "it names a run of another study")
    _require(isinstance(body, k.Observe) == (run.body.how == "observation"), "it does not fit that kind of run")
    ended = bool(study.output(run) or study.of_run(run, k.Observe))
    _require(ended == finished, "the run has its output already" if ended else "the run has no output yet")
    return study, run


def unfinished(state: State, entry: Entry[k.Pause] | Entry[k.Resume] | Entry[k.Observe]) -> None:
    """Requires a run of the study that has not ended."""
    _run(state, entry.body, finished=False)


def output(state: State, entry: Entry[k.Output]) -> None:
    """Ends a run, and commits to its sealed output."""
    study, _ = _run(state, entry.body, finished=False)
    if effort := entry.body.effort:
        within = effort.failed <= effort.attempts and effort.reporting <= effort.attempts + effort.retries
        _require(within, "a count exceeds its total")
    _seal(state, entry, entry.body.sealed, study.keys[0].body.sealed)


def execution(state: State, entry: Entry[k.Replay] | Entry[k.Repaired]) -> None:
    """Requires a run that has ended, and counts that are within their totals."""
    body = entry.body
    study, _ = _run(state, body, finished=True)
    if isinstance(body, k.Replay):
        pairs = [(body.proved, body.claimed), (body.claimed, body.findings), *body.holes_proved.values()]
    else:
        pairs = [body.wrong_stopped, body.right_rejected]
    _require(all(part <= whole for part, whole in pairs), "a count exceeds its total")
    _seal(state, entry, body.sealed, study.keys[0].body.sealed)


def score(state: State, entry: Entry[k.Scored]) -> None:
    """Requires the labels that the run began with, unless a correction explains a later score."""
    body = entry.body
    study, run = _run(state, body, finished=True)
    _require(state.get(body.output, k.Output).body.run == run.id, "it names the output of another run")
    _require(body.rule in [rule.id for rule in study.rules_for(run)], "it names a plan that does not govern the run")
    if not (standing := study.score(run, body.rule)):
        _require(body.key == study.key_at(run).id, "a first score uses the key as it stood when the run began")
    else:
        _require(body.key == study.keys[-1].id, "it does not use the latest version of the study's key")
        _require(body.correction, "the run has a score under this plan, and no number changes without a correction")
    if body.correction:
        about = state.get(body.correction, k.Correction).body.about
        _require(standing and about == standing.id, "its correction is not about the score that it replaces")


def kit(state: State, entry: Entry[k.Kit]) -> None:
    """Requires that the kit leaves out no entry of its study."""
    study = _study(state, entry.body)
    _require(study.rule.index < entry.body.size <= entry.index, "its checkpoint does not cover the study")
    _require(all(at < entry.body.size for at in entry.body.positions), "it lists entries beyond its checkpoint")
    needed = {each.index for each in (*study.entries, *study.keys)}
    _require(needed <= set(entry.body.positions), "it leaves out entries of the study")
