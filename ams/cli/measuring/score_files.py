"""`ams score --key --findings`: scoring with no registry."""

from datetime import UTC, datetime
from pathlib import Path

from ams.cli.measuring.match_view import explain, show_dry_run, show_unmapped, show_why, unmapped_json
from ams.cli.measuring.score_view import show_score
from ams.cli.output import next_step, say_json, warn
from ams.formats.scoring_inputs import read_scoring_inputs
from ams.scoring.display import counted
from ams.scoring.report import score_json


def score_files(
    key_file: Path, files: list[Path], protocol_file: Path | None, *, dry_run: bool, why: str | None, as_json: bool
) -> None:
    inputs = read_scoring_inputs(key_file, files, protocol_file)
    key, repeats, protocol, matching = inputs.key, inputs.repeats, inputs.protocol, inputs.matching
    if protocol_file and protocol.matching is None:
        warn(f"{protocol_file} has no [matching] table, so the defaults apply.")
    auditor = protocol.auditor
    if dry_run:
        show_dry_run(key, repeats, matching, as_json=as_json)
        next_step("map what is left under [matching.classes], then score without --dry-run.")
        return
    if why is not None:
        show_why([explain("", key, repeats, matching, why, auditor.name)], why, as_json=as_json)
        next_step("leave out --why for the whole score.")
        return

    score, resolved = inputs.score(), [run.resolved for run in inputs.runs]
    sequential = protocol.sample.stop == "sequential"
    subject = f"{auditor.name} {auditor.version}".strip() or ", ".join(file.name for file in files)
    scope = (
        f"{subject} on all {counted(score.items, 'item')} of {key.name}, matched by {matching.by}, silence taken as "
        f"{matching.silence}. Scored {datetime.now(UTC):%Y-%m-%d}; not registered, and checked by nobody else."
    )
    if as_json:
        say_json(score_json(score, sequential=sequential) | {"unmapped": unmapped_json(resolved), "scope": scope})
    else:
        show_score(score, scope=scope, sequential=sequential)
        show_unmapped(resolved)
    next_step("--why ITEM explains one item. `ams init` starts a registry, in which others can check a score.")
