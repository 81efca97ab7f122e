import pytest

from ams.errors import BadInputError
from ams.fairness.parts import control, five_roms, held_out, sweep
from ams.fairness.study import PARTS, document, run_study
from ams.formats.toml import parse_toml
from ams.records.predictions import Predictions
from ams.registry.recording.create import create_registry
from ams.registry.recording.registry import Publisher


def falsified(results):
    return [verdict.id for result in results for verdict in result.verdicts if verdict.outcome != "confirmed"]


@pytest.fixture
def registry(tmp_path):
    create_registry(tmp_path / "r", "example.org/fairness", offline=True)
    return tmp_path / "r"


def test_only_the_first_guess_is_falsified():
    assert falsified(run_study(None)) == ["guess"]
    assert not set(held_out.DENSITIES) & set(sweep.DENSITIES)


@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
def test_what_is_registered_is_what_is_judged_and_says_that_it_replicates(part):
    registered = parse_toml(document(part.predictions()), Predictions, "p.toml")
    assert registered == part.predictions()
    assert "replicates known results" in registered.notes[0]
    assert "our own choice" in registered.notes[1]


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        ({"kind": "substitution"}, "a-outcome"),
        ({"other": {5: "F0 90 90 90 F0"}}, "a-gates"),
        ({"vip": five_roms.CLAIMS["a_shift"].other, "other": five_roms.CLAIMS["a_shift"].vip}, "a-gates"),
    ],
)
def test_a_wrong_claim_about_a_rom_is_falsified(monkeypatch, change, lost):
    monkeypatch.setitem(five_roms.CLAIMS, "a_shift", five_roms.CLAIMS["a_shift"]._replace(**change))
    assert falsified(run_study(None, parts=["five-roms"])) == [lost]


def test_every_part_is_registered_before_any_runs_and_an_interrupted_study_goes_on(registry, monkeypatch):
    def kinds(publisher):
        return {name: [entry.body.kind for entry in publisher.state.study(name).entries] for name in parts}

    parts = ["control", "held-out"]
    with Publisher(registry) as publisher, monkeypatch.context() as patch:
        patch.setattr(control, "observe", lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run_study(publisher, parts=parts)
        assert kinds(publisher) == {"control": ["register", "start"], "held-out": ["register"]}
    with Publisher(registry) as publisher:
        run_study(publisher, parts=parts)
        assert kinds(publisher) == {name: ["register", "start", "observe"] for name in parts}
        with pytest.raises(BadInputError, match="already has a study"):
            run_study(publisher, parts=["five-roms", "control"])
        assert "five-roms" not in publisher.state.studies


def test_the_command_records_in_a_registry_and_says_so_when_it_does_not(ams, registry, tmp_path):
    line = "fairness", "study", "--part", "control"
    assert "Nothing was recorded" in ams(*line, cwd=tmp_path).stderr
    assert ams(*line, "--json", cwd=registry).json["recorded"]
    assert ams("verify", registry, "--json").json["ok"]
    assert "--no-record" in ams("-C", registry, *line, code=2).stderr
    assert not ams("-C", registry, *line, "--no-record", "--json").json["recorded"]
    assert "no such part" in ams("fairness", "study", "--part", "x", cwd=tmp_path, code=2).stderr
