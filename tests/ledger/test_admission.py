"""Each rule of admission refuses an entry that breaks it alone."""

import pytest
from msgspec.structs import replace

from ams.errors import BadInputError
from ams.records import kinds as k
from ams.records.scores import Rate
from ams.registry.storing.identities import Keyring
from ams.tlog.identity import COSIGNATURES

NEW = "1" * 64


def cases(lab):
    state = lab.ledger.state
    freeze, rule, start, output, score = (
        state.all(kind)[0] for kind in (k.Freeze, k.Register, k.Start, k.Output, k.Scored)
    )
    other, publisher = state.study("other"), Keyring().get()
    replay = k.Replay(
        "s", start.id, findings=1, claimed=1, proved=1, holes_proved={}, key_faults=0, sandboxed=True, sealed=NEW
    )
    kit = k.Kit("s", len(lab.ledger.entries), rule.body.document, tuple(range(6)), NEW)
    amendment = replace(rule.body, amends=rule.id, reason="why")
    return [
        (k.Open(), "one opening entry"),
        (k.Grant(str(publisher.public), "scorer"), "publisher's own"),
        (k.Grant(str(publisher.acting_as("w", COSIGNATURES).public), "scorer"), "witness's identity"),
        (k.Witnessed(99, str(publisher.public), rule.body.document), "vouches for 99"),
        (replace(freeze.body, sealed=NEW), "already"),
        (replace(freeze.body, name="b"), "same sealed archive"),
        (replace(freeze.body, sealed=NEW, corrects=freeze.id), "gives its reason"),
        (replace(freeze.body, sealed=NEW, corrects=rule.id, reason="why"), "latest version"),
        (replace(freeze.body, name="b", sealed=NEW, counts=replace(freeze.body.counts, kinds={})), "lack a kind"),
        (replace(freeze.body, name="b", sealed=NEW, checks=replace(freeze.body.checks, real_proved=(1, 0))), "exceeds"),
        (k.Reveal(output.body.sealed), "before the key"),
        (rule.body, "registered already"),
        (replace(rule.body, study="b", key=None), "names a key"),
        (replace(rule.body, study="b", key=rule.id), "no earlier freeze"),
        (replace(amendment, reason=" "), "gives its reason"),
        (replace(amendment, amends=other.rule.id), "latest plan"),
        (replace(amendment, form="document", key=None), "keeps the key"),
        (k.Abandon("nobody", "why"), "no study named"),
        (k.Abandon("other", "again"), "abandoned already"),
        (replace(start.body, study="other", rule=other.rule.id), "was abandoned"),
        (replace(start.body, rule=other.rule.id), "latest plan"),
        (replace(start.body, draw=None), "names its draw"),
        (replace(start.body, beacon="0" * 96), "names none"),
        (replace(start.body, how="observation"), "takes no such entry"),
        (k.Result("s", rule.id, None, rule.body.document, "x"), "takes no such entry"),
        (replace(output.body, sealed=NEW), "has its output already"),
        (replace(output.body, study="other"), "another study"),
        (k.Resume("s", start.id, "sandbox", 0), "has its output already"),
        (score.body, "without a correction"),
        (replace(score.body, rule=other.rule.id), "does not govern"),
        (replace(score.body, key=rule.id), "latest version"),
        (replace(score.body, correction=state.all(k.Correction)[0].id), "not about the score"),
        (replace(replay, proved=2), "exceeds"),
        (replace(kit, positions=(0, 1, 2)), "leaves out"),
        (replace(kit, size=2), "does not cover"),
        (replace(kit, positions=(*range(6), 99)), "beyond"),
    ]


def test_each_rule(lab, private_home):
    from ams.registry.storing.batch import now

    lab.freeze(), lab.register(), lab.run(), lab.score(), lab.register("other")
    lab.record(k.Abandon("other", "why"))
    lab.record(k.Correction("something else", "why", now(), k.Calendar()))
    files = [*private_home.glob("sealed/*"), *lab.root.glob("ledger/files/*/*")]
    before = lab.ledger.signed_checkpoint
    for body, reason in cases(lab):
        with pytest.raises(BadInputError, match=reason):
            lab.record(body, *files)
    assert lab.ledger.signed_checkpoint == before


def test_a_run_cannot_leave_out_its_beacon_round(online):
    online.freeze(), online.register(), online.run()
    with pytest.raises(BadInputError, match="lacks the beacon"):
        online.record(replace(online.study().runs[0].body, beacon=None))


def test_a_rate_that_no_interval_fits_cannot_be_signed():
    with pytest.raises(ValueError, match="no histogram"):
        Rate(1, 2, tasks=1)
