"""The four claims, and the ways in which each fails."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
import tomli_w

from ams.errors import BadInputError, CheckFailedError, UnavailableError
from ams.records import kinds as k
from ams.registry.recording.accept import accept_into
from ams.registry.recording.stamping import stamp
from ams.registry.storing.identities import Keyring
from ams.registry.verifying.claims import find_pair, judge_claims
from ams.registry.verifying.reports import StudyReport
from ams.registry.verifying.verify import hold_to_memory
from ams.registry.verifying.witnessing import witness_statement
from ams.study import reveal, rules
from ams.tlog.trust import Trust
from tests.lab import write
from tests.ledger.accidents import forget_what_was_signed
from tests.servers import serving


def claims(lab, trust=None, study="s"):
    return StudyReport(lab.verify(trust or lab.trust), study).claims


def holding(judged):
    return [claim.number for claim in judged.four if claim.holds]


def cosign(lab, identity):
    statement = write(lab.folder / "cosignature", witness_statement(lab.verify(), identity))
    with lab.open() as registry, registry.batch() as batch:
        accept_into(batch, [statement])


@pytest.fixture
def trust_file(online, authority):
    tables = {"authorities": {"loopback": str(authority.root)}, "beacons": {"loopback": online.beacon.chain}}
    return write(online.folder / "trust.toml", tomli_w.dumps(msgspec.to_builtins(tables)))


def test_all_four(online):
    online.freeze(), online.register(), online.run(), online.score()
    assert holding(claims(online)) == [1, 2, 3]
    assert "Not yet checked" in claims(online).beacon.evidence
    online.reveal()
    assert "follow from it" in claims(online).beacon.evidence
    cosign(online, witness := Keyring().add("witness"))
    assert "not independent" in claims(online).one_history.evidence
    assert holding(claims(online, replace(online.trust, witnesses={witness.public.fingerprint: "w"}))) == [1, 2, 3, 4]


def test_home_made_parties_are_never_independent(online, authority):
    online.settings(
        **online.tables | {"authorities": [{"name": "sigstore", "url": authority.url, "root": str(authority.root)}]}
    )
    online.whole_study()
    judged = claims(online, Trust())
    assert holding(judged) == [1]
    assert "not independent" in judged.stamped.evidence
    assert holding(claims(online, replace(online.trust, beacons={}))) == [1, 2]
    cosign(online, publisher := Keyring().get())
    assert not claims(online, replace(online.trust, witnesses={publisher.public.fingerprint: "me"})).witnessed


def test_a_late_stamp(online):
    with serving(lambda *_: (503, b"")) as down:
        online.settings(**online.tables | {"authorities": [online.tables["authorities"][0] | {"url": down}]})
        online.freeze(), online.register()
        assert "unstamped" in online.warnings[-1]
    with pytest.raises(BadInputError, match="unstamped"):
        online.run()
    online.run(unstamped=True), online.score()
    online.settings(**online.tables)
    assert online.do(stamp) == 1
    assert holding(judged := claims(online)) == [1]
    assert "late stamp" in judged.stamped.evidence


def test_a_retry_before_the_run_is_in_time(online):
    online.settings(**online.tables | {"authorities": []})
    online.freeze(), online.register()
    online.settings(**online.tables)
    online.do(stamp), online.run()
    assert holding(claims(online)) == [1, 2, 3]


def test_a_run_dated_before_its_stamp(online):
    online.freeze(), online.register(), online.run()
    start = online.study().runs[0]
    online.forge(start.body, keep=start.index, time=datetime.now(UTC) - timedelta(days=1))
    assert "late stamp" in claims(online).stamped.evidence


def test_an_early_beacon_round(online, monkeypatch):
    monkeypatch.setattr(rules, "future_round", lambda registry: k.Round(online.beacon.chain, 5))
    online.whole_study()
    assert holding(judged := claims(online)) == [1, 2]
    assert "early round" in judged.beacon.evidence


def test_the_draw_depends_on_the_round(online):
    from ams.registry.verifying.runs import Draw

    online.freeze()
    rule = online.register(sample={"size": 3})
    first, second = (Draw(online.open().ledger, rule, online.beacon.signature(n)).blind_ids for n in (1, 2))
    assert len(first) == 3
    assert not set(first.values()) & set(second.values())


def test_no_run_starts_without_its_round(online):
    online.settings(**online.tables | {"beacon": online.tables["beacon"] | {"lead": 100_000}})
    online.freeze(), online.register()
    with pytest.raises(UnavailableError, match="comes at"):
        online.run()
    assert not online.study().runs


def test_a_rule_changed_after_the_run_does_not_predate_it(online):
    online.whole_study()
    amendment = online.do(rules.amend, "s", online.protocol(matching={"by": "item"}), "kinder")
    online.score()
    verified, study = online.verify(online.trust), online.study()
    under_new = study.score(study.runs[0], amendment.id)
    assert holding(judge_claims(verified, amendment, under_new)) == []
    assert holding(judge_claims(verified, study.rules[0], under_new)) == []
    assert holding(judge_claims(verified, *find_pair(verified.ledger, "s", None))) == [1, 2, 3]


def test_what_was_seen_before_does_not_show_one_history(online):
    online.whole_study()
    hold_to_memory(online.verify())
    hold_to_memory(verified := online.verify())
    judged = StudyReport(verified, "s").claims
    assert (judged.one_history.holds, judged.witnessed) == (False, False)
    assert "that you saw" in judged.one_history.evidence


def test_a_witness_refuses_a_fork_and_a_rollback(lab):
    witness, opening = Keyring().add("witness"), lab.ledger.notes
    lab.freeze()
    statement = write(lab.folder / "cosignature", witness_statement(lab.verify(), witness))
    lab.forge(k.Grant(str(witness.public), "runner"), keep=1)
    with pytest.raises(CheckFailedError, match="forked"):
        witness_statement(lab.verify(), witness)
    forget_what_was_signed(lab)
    with (
        lab.open() as registry,
        pytest.raises(BadInputError, match="another history"),
        registry.batch() as batch,
    ):
        accept_into(batch, [statement])
    lab.rewrite(opening)
    with pytest.raises(CheckFailedError, match="shortened"):
        witness_statement(lab.verify(), witness)


def test_the_command_and_its_proof_file(online, trust_file, ams, tmp_path):
    rule, result = write(tmp_path / "My Plan.pdf", b"%PDF\xff"), write(tmp_path / "paper.md", "It worked.")
    online.do(rules.register, rule)
    assert "no result" in ams("-C", online.root, "predates", "my-plan", code=1).stdout
    online.do(rules.record_result, "my-plan", result)
    predates, proof = ["-C", online.root, "predates", rule, result], tmp_path / "proof.json"
    assert "did not know the outcome" in ams(*predates, code=1).stdout
    ams(*predates, "--trust", trust_file, "--require", "beacon", "--out", proof)
    ams(*predates, "--trust", trust_file, "--require", "witnesses", code=1)

    stranger = {"AMS_HOME": str(tmp_path / "stranger")}
    assert proof.stat().st_size < 20_000
    judged = ams("predates", proof, "--trust", trust_file, "--json", env=stranger).json
    assert [claim["holds"] for claim in judged["claims"]] == [True, True, True, False]
    ams("predates", proof, env=stranger, code=1)
    edited = json.loads(proof.read_text())
    edited["excerpt"]["entries"] = [each for each in edited["excerpt"]["entries"] if '"stamp"' not in each["entry"]]
    ams("predates", write(proof, json.dumps(edited)), "--trust", trust_file, code=1)


def test_a_sealed_document(online, tmp_path):
    entry = online.do(rules.register, write(tmp_path / "secret-hunch.md", "It will rain."), sealed=True)
    online.do(rules.record_result, entry.body.study, write(tmp_path / "result.md", "Dry."))
    public = b"".join(path.read_bytes() for path in (online.root / "ledger").rglob("*") if path.is_file())
    assert b"rain" not in public
    assert b"hunch" not in public
    assert holding(claims(online, study=entry.body.study)) == [1, 2, 3]
    online.do(lambda registry: reveal.reveal(registry, reveal.document_disclosures(registry, entry.body.study)))
    assert online.verify().ledger.open(entry.body.document).read("document/secret-hunch.md") == b"It will rain."


def test_the_default_parties_are_named_and_a_failure_loses_nothing(tmp_path, monkeypatch):
    from ams.tlog import web
    from ams.tlog.beacon import QUICKNET
    from tests.lab import Lab

    asked = []

    def unreachable(url, **_):
        asked.append(url)
        raise UnavailableError(url, "no route")

    monkeypatch.setattr(web, "fetch", unreachable)
    lab = Lab(tmp_path, offline=False)
    entry = lab.do(rules.register, write(tmp_path / "plan.md", "A plan."))
    assert sorted(asked) == ["http://timestamp.digicert.com", "https://timestamp.sigstore.dev/api/v1/timestamp"]
    assert entry.body.round.chain == QUICKNET
    assert lab.verify().ledger.entries[-1].id == entry.id


def test_a_stamp_that_misses_the_round_says_how_to_renew_it(online, monkeypatch):
    online.settings(**online.tables | {"authorities": []})
    with monkeypatch.context() as patch:
        patch.setattr(rules, "future_round", lambda registry: k.Round(online.beacon.chain, 5))
        online.freeze(), online.register()
    online.settings(**online.tables)
    online.do(stamp)
    assert "names a new round" in online.warnings[-1]
    online.do(rules.amend, "s", online.protocol(), "The stamp came late."), online.run()
    assert holding(claims(online)) == [1, 2, 3]


def test_a_result_that_the_ledger_held_before_the_rule(online, ams, trust_file):
    result = write(online.folder / "out.md", "42")
    for name, code in ("early", 0), ("late", 1):
        proof = online.folder / f"{name}.json"
        online.do(rules.register, write(online.folder / f"{name}.md", name))
        online.do(rules.record_result, name, result)
        for asked in ("-C", online.root, "predates", name, "--out", proof), ("predates", proof):
            assert ("already held a file" in ams(*asked, "--trust", trust_file, code=code).stdout) == bool(code)
    assert "amendment" not in ams("-C", online.root, "predates", "late", result, code=1).stdout


def test_recording_a_result_again_after_a_late_stamp_shows_nothing(online):
    result = write(online.folder / "out.md", "42")
    online.settings(**online.tables | {"authorities": []})
    online.do(rules.register, write(online.folder / "s.md", "A rule."))
    online.do(rules.record_result, "s", result, unstamped=True)
    online.settings(**online.tables)
    online.do(stamp)
    again = online.do(rules.record_result, "s", result)
    assert holding(judge_claims(online.verify(online.trust), online.study().rule, again)) == [1]
