"""Take in findings that were made outside ams: on a blind packet, or else on the key's own items."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from ams.errors import BadInputError
from ams.formats.disk import read_file
from ams.formats.findings import read_findings
from ams.records import kinds as k
from ams.records.attempts import PACKET, RUN_LOG, Attempt, RunLog
from ams.registry.recording.registry import Registry
from ams.registry.storing import home
from ams.registry.verifying.runs import Draw
from ams.scoring.score import score
from ams.scoring.statistics.draw import draw_hash
from ams.study.running.attempt import read_within
from ams.study.running.packet import new_draw, open_run, protocol_study, read_packet, start_of


def submit(
    registry: Registry,
    name: str,
    paths: Sequence[Path],
    *,
    packet: Path | None = None,
    again: bool = False,
    unstamped: bool = False,
) -> bool:
    """One file for each repeat. Returns whether the run was blind. Findings that cannot be scored record nothing."""
    study = protocol_study(registry, name)
    start = open_run(study, "packet")
    rule = registry.state.get(start.body.rule, k.Register) if start else study.rule
    protocol = registry.ledger.protocol(rule)
    if len(paths) != protocol.sample.repeats:
        cause = f"it registers {protocol.sample.repeats} repeat(s), and {len(paths)} file(s) were given"
        raise BadInputError(name, cause, "Give one file of findings for each repeat.")

    attempts = [Attempt(repeat, PACKET, "ok", submitted=path.name) for repeat, path in enumerate(paths)]
    members, repeats = {RUN_LOG: msgspec.json.encode(RunLog(tuple(attempts)))}, []
    for made, path in zip(attempts, paths, strict=True):
        members[made.member("stdout")] = read_file(path)
        repeats.append(findings := read_findings(members[made.member("stdout")], str(path)))
        for solution in sorted({solution for _, _, solution, _ in findings.solutions() if solution}):
            if (content := read_within(path.parent, solution)) is None:
                remedy = "Put it in that file's folder or below: not hidden, and up to 1 MiB."
                raise BadInputError(path, f"the solution {solution!r} cannot be taken", remedy)
            members[made.solution(solution)] = content

    draw = (
        Draw(registry.ledger, rule, start.body.beacon)
        if start
        else new_draw(registry, study, again=again, unstamped=unstamped)
    )
    if not start or registry.ledger.can_open(study.keys[0].body.sealed):
        score(draw.as_seen(draw.frozen.key, blind=bool(start)), repeats, registry.ledger.protocol(study.rule).matching)
    elif packet and draw_hash(blind_ids := list(read_packet(packet).names)) == start.body.draw:
        for findings in repeats:
            findings.check_items(blind_ids)
    else:
        raise BadInputError(
            packet or name, "the findings cannot be checked against this run's items", "Give its --packet."
        )
    registry.keep_out_of_git(paths)
    sealed = home.seal(members.items())
    with registry.batch() as batch:
        batch.add(k.Output(name, (start or batch.add(start_of(draw, "not-blind"))).id, sealed))
    return bool(start)
