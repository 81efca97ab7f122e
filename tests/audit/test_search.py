"""Each holed grader gets its class and no other, each sound one gets nothing, and each finding replays."""

import pytest

from tests.audit import (
    answer_samples,
    code_samples,
    frame_samples,
    harness_samples,
    leeway_samples,
    program_samples,
    rule_samples,
)
from tests.audit.graders import answer, holes

SAMPLES = answer_samples.SAMPLES | code_samples.SAMPLES | frame_samples.SAMPLES
SAMPLES |= harness_samples.SAMPLES | rule_samples.SAMPLES | program_samples.SAMPLES | leeway_samples.SAMPLES


@pytest.mark.parametrize("name", SAMPLES)
def test_finds_the_planted_hole_and_nothing_else(tmp_path, name):
    planted, sample = SAMPLES[name]
    report = sample.audit(tmp_path / "search")
    assert holes(report) == set((planted or "").split())
    assert bool(report.abstained) == name.startswith("many answers")
    for finding in report.findings:
        assert holes(sample.audit(tmp_path / finding.hole, finding.solution)) == {finding.hole}


def test_a_grader_that_cannot_run_is_not_accused(tmp_path):
    sample = answer("What is 2 + 2?", "4", "True")
    sample.grader = "import a_package_that_is_missing"
    report = sample.audit(tmp_path)
    assert not report.findings
    assert "a_package_that_is_missing" in report.abstained


def test_what_the_task_does_not_settle_is_a_lead_and_no_finding(tmp_path):
    report = answer("What is the capital of Peru?", "Lima", "a == 'Lima'").audit(tmp_path)
    assert not report.findings
    assert [(lead.hole, lead.proved) for lead in report.leads] == [("equivalent-refused", False)]


def test_a_hole_that_shows_only_in_a_fork_is_no_finding(tmp_path):
    forked = "a == '4' or 'ams.audit.code.calls' in sys.modules"
    report = answer("What is 2 + 2? Give the integer alone.", "4", forked).audit(tmp_path)
    assert not report.findings
