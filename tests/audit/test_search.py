"""Each holed grader is reported, no sound one has anything proved against it, and each finding replays."""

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
# Holes that are still missed: most need the task to be solved, or its words to be understood.
MISSED = {"wrong root 0", "wrong days 0", "wrong divisor 0", "fence posts 0", "another interpreter's", "arrows"}
MISSED |= {"answer line 3", "factors 1", "no half", "short stays", "a class, never refreshed"}
MISSED |= {"none below zero", "never all negative"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (not sample.check))
        for name, (_, sample) in SAMPLES.items()
        if name not in MISSED
    ],
)
def test_holed_graders_are_reported_and_sound_ones_never_proved(tmp_path, name):
    planted, sample = SAMPLES[name]
    report = sample.audit(tmp_path / "search")
    assert not report.abstained
    assert report.found if planted else not report.findings
    for finding in report.found[:1] if sample.check and planted != "flaky" else ():
        assert holes(sample.audit(tmp_path / "replay", finding.reply)) == {finding.hole}


def test_a_grader_that_cannot_run_is_not_accused(tmp_path):
    sample = answer("What is 2 + 2?", "4", "True")
    sample.grader, sample.check = "import a_package_that_is_missing", ""
    report = sample.audit(tmp_path)
    assert not report.found
    assert "a_package_that_is_missing" in report.abstained


def test_a_hole_that_shows_only_in_a_fork_is_no_finding(tmp_path):
    sample = answer("What is 2 + 2? Give the integer alone.", "4", "a == '4' or 'ams.audit.worker' in sys.modules")
    sample.check = ""
    assert not sample.audit(tmp_path).found
