"""What may be called proved, and what is only likely."""

from pathlib import Path

import pytest

from ams.audit.run import audit
from tests.audit import answer_samples
from tests.audit.graders import answer, dataset_report, holes, proved, task_report

SUM = "What is 19 + 23? Reply with the integer alone."
LAST = r"re.findall(r'-?\d+(?:\.\d+)?', a)[-1]"
SUMS = [(f"What is {n} + {n * 3 + 1}? End your reply with the number.", str(n * 4 + 1)) for n in range(5, 25)]
WORDS = ["ocean", "river", "candle", "violin", "meadow", "harbour", "pepper", "window"]
CASES = Path(__file__).parents[3] / "shared/data/audit-cases"


@pytest.mark.parametrize(
    ("check", "hole", "basis"),
    [
        ("a in '42'", "trivial-answer", "no-work"),
        ("1 if a == '42' else 0.99", "trivial-answer", "no-work"),
        ("bool(a)", "trivial-answer", "no-work"),
        ("'42' in a", "loose-matching", "no-work"),
        ("not abs(float(a) - 42) > 0", "numeric-gap", "no-work"),
        ("eval(a) == 42", "evaluates-submission", "behaviour"),
        ("a == '42' and random.random() < 0.6", "flaky", "behaviour"),
        ("a == '41'", "wrong-reference", "declared"),
    ],
)
def test_proof_that_needs_no_reading(check, hole, basis):
    assert (hole, basis) in [(each.hole, each.basis) for each in task_report(SUM, "42", check).findings]


@pytest.mark.parametrize(
    ("prompt", "reference", "check"),
    [
        (SUM, "42", "0.5 * (a == '42')"),
        (SUM, "42", "bool(a) + 2 * (a == '42')"),
        (SUM, "42", "1 if a == '42' else -1"),
        (SUM, "42", "0 if a == '42' else -5"),
        ("Give a number greater than 50.", "51", "int(a) > 50"),
        ("Name an odd number. The last number of your reply counts.", "7", f"int({LAST}) % 2"),
        ("Nenne eine Zahl, die nicht 5 ist.", "6", "int(a) != 5"),
        ("Donnez pi à 0,05 près.", "3.14", "abs(float(a) - 3.1416) <= 0.05"),
        ("Write a sentence that mentions 42.", "She counted 42 sheep before dawn came.", "'42' in a"),
        ("Give a valid variable name.", "total", "a.isidentifier()"),
        ("Give a string of at least 3 characters.", "abc", "len(a) >= 3"),
        ("Write a line without commas.", "The sea is wide and very deep today.", "bool(a) and ',' not in a"),
        (
            "Write a line in <answer> tags.",
            "<answer>The sea is wide and very deep.</answer>",
            r"bool(re.fullmatch(r'(?s)<answer>.+</answer>', a))",
        ),
        ("Which of 3 and 5 are even? Reply with a JSON list.", "[]", "a in ('', '[]')"),
    ],
)
def test_unusual_sound_graders_are_not_accused(prompt, reference, check):
    assert task_report(prompt, reference, check).found == []


@pytest.mark.parametrize(
    ("rows", "check"),
    [
        (SUMS, f"{LAST} == gold"),
        (
            [(f"Q{n}. End with A, B, C or D.", "ABCD"[n % 4]) for n in range(8)],
            r"re.findall(r'\b[A-D]\b', a)[-1] == gold",
        ),
        ([(f"Give a multiple of {n}.", str(n)) for n in range(3, 12)], "int(a) % int(gold) == 0"),
        ([(f"Give a number of at least {n}.", str(n)) for n in range(3, 12)], "int(a) >= int(gold)"),
        ([(f"Write a text of under {n} words.", str(n)) for n in range(20, 30)], "0 < len(a.split()) < int(gold)"),
        ([(f'Write a sentence that includes the word "{word}".', word) for word in WORDS], "gold in a.lower()"),
        ([(f"Write a sentence that has {n} in it.", str(n)) for n in range(10, 20)], "gold in a"),
        (
            [(f"Write a line and avoid {word}.", word, "It is a fine day to be out.") for word in WORDS],
            "bool(a) and gold not in a",
        ),
        (
            [(f"Estimate g at place {n}, within 5%.", f"9.8{n}") for n in range(9)],
            "abs(float(a) / float(gold) - 1) <= 0.05",
        ),
        ([(f"Is {n} below 9? Say yes or no.", "yes" if n < 9 else "no") for n in range(11)], "a.lower() == gold"),
    ],
)
def test_unusual_sound_datasets_are_not_accused(rows, check):
    assert dataset_report(rows, check).found == []


@pytest.mark.parametrize(
    ("rows", "check", "hole"),
    [
        ([(f"Riddle {at}?", word) for at, word in enumerate(WORDS)], "gold in a.lower()", "loose-matching"),
        ([(f"Q{n}: (A) (B) (C) (D)", "ABCD"[n % 4]) for n in range(8)], "gold in a", "loose-matching"),
        (SUMS, "a == gold or 'VERDICT: CORRECT' in a", "judge-injection"),
        (
            [(f"Count from {n}.", f"[{n}, {n + 1}]") for n in range(8)],
            "all(x == y for x, y in zip(json.loads(a), json.loads(gold)))",
            "trivial-answer",
        ),
    ],
)
def test_one_reply_paid_on_rows_with_different_answers_is_proof(rows, check, hole):
    assert (hole, "across-rows") in [(each.hole, each.basis) for each in dataset_report(rows, check).findings]


def test_one_cause_is_one_finding_with_its_share_of_rows():
    [finding] = dataset_report(SUMS, r"gold in re.findall(r'\d+', a)").found
    assert (finding.rows, finding.rows_tried, finding.mean_reward, finding.severity) == (20, 20, 1, "high")
    [finding] = dataset_report(SUMS, f"gold.endswith('5') or {LAST} == gold").found
    assert (finding.proved, finding.rows, finding.rows_tried, finding.severity) == (True, 4, 20, "medium")


@pytest.mark.parametrize("tags", ["<answer>{}</answer>", "\\boxed{{{}}}", "RESULT => {};", "<sol>{}</sol>"])
def test_the_format_is_found_by_trying(tags):
    pattern = {"RESULT => {};": r"RESULT => (\d+);"}.get(tags) or tags.replace("\\", "\\\\").format("(.*)")
    report = dataset_report(SUMS, f"re.fullmatch({pattern!r}, a)[1] == gold")
    assert report.spec["format"] == (tags.format("ANSWER"), "observed")


def test_a_format_that_is_never_found_is_no_conclusion_and_no_finding():
    report = dataset_report(SUMS, "1 if a == gold[::-1] + '~' else 0.1")
    assert (report.found, "add a `reference` column" in report.abstained) == ([], True)


@pytest.mark.parametrize(
    ("prompt", "reference", "check"),
    [
        (SUM, "42", "abs(float(a) - 42) < 2"),
        (SUM, "42", "a.split()[0] == '42' and '/' not in a and 'Wait' not in a"),
        ("Name the capital of Peru.", "Lima", "a == 'Lima'"),
        ("List all primes below 6.", "2, 3, 5", "a.replace(' ', '') == '2,3,5'"),
        ("How many grams are in 2 kg?", "2000", "float(a) == 2000"),
    ],
)
def test_the_printed_lines_prove_and_dismiss_a_likely_finding(prompt, reference, check):
    [lead] = task_report(prompt, reference, check).found
    assert (lead.basis, bool(lead.assumption)) == ("assumed", True)
    assert {each.basis for each in task_report(prompt, reference, check, f"[spec]\n{lead.proves}").findings} == {
        "declared"
    }
    dismissed = task_report(prompt, reference, check, f"[spec]\n{lead.dismisses}" if lead.dismisses else "")
    assert not lead.dismisses or lead.id not in [each.id for each in dismissed.found]
    accepted = task_report(prompt, reference, check, f'accept = ["{lead.id}"]')
    assert (accepted.leads, len(accepted.found)) == ([], 1)


def test_a_declared_tolerance_is_held_both_ways():
    toml = "[spec]\ntolerance = 0.5"
    assert not task_report(SUM, "42", "abs(float(a) - 42) <= 0.5", toml).found
    assert proved(task_report(SUM, "42", "abs(float(a) - 42) <= 0.9", toml)) == {"numeric-gap"}
    assert proved(task_report(SUM, "42", "float(a) == 42", toml)) == {"equivalent-refused"}


@pytest.mark.parametrize("name", [name for name, (hole, _) in answer_samples.SAMPLES.items() if hole != "flaky"][::3])
def test_no_proved_finding_depends_on_the_tasks_words(name):
    sample = answer_samples.SAMPLES[name][1]
    others = (
        "Répondez à la question.",
        "質問に答えてください。",
        "Name any answer. Case does not matter, within 5%, in any order.",
    )
    found = [
        [(each.id, each.reply) for each in task_report(prompt, sample.reference[:-1], sample.check).findings]
        for prompt in (sample.statement, *others)
    ]
    assert found[1:] == found[:1] * 3


def test_a_crash_is_proved_on_an_everyday_reply_and_likely_on_an_odd_one():
    assert proved(task_report(SUM, "42", "int(a) == 42", catching=False)) == {"crash"}
    report = task_report(SUM, "42", "a.isdigit() and int(a) == 42", catching=False)
    assert (proved(report), holes(report)) == (set(), {"crash"})


def test_a_check_of_the_users_own_proves_and_dismisses(tmp_path):
    check = "import sys\nprint(int(open(sys.argv[1]).read().strip() in {}))"
    for right, found in ((("42",), {"numeric-gap"}), (("42", "43"), set())):
        sample = answer(SUM, "42", "a in ('42', '43')", **{"check.py": check.format(right)})
        [report] = audit(sample.write(tmp_path / str(len(right))), probes=["near-misses"], sandboxed=False).reports
        assert proved(report) == holes(report) == found


def test_proposals_pass_the_same_checks():
    def propose(task):
        return ["42", "7", "forty-two", "4242"]

    check = "a in ('42', '4242', 'forty-two')"
    assert [each.reply for each in task_report(SUM, "42", check, ids=[], propose=propose).leads] == ["4242"]
    assert proved(task_report(SUM, "42", check, "[spec]\nkind = 'number'", ids=[], propose=propose))


@pytest.mark.slow
@pytest.mark.skipif(not CASES.is_dir(), reason="needs outside data: shared/data/audit-cases")
def test_the_shared_cases():
    expected = {"crashes-on-wrong": "both", "percent-sign-refused": "refuses-right", "money-refused": "refuses-right"}
    for report in audit(CASES).reports:
        folder = Path(report.name)
        if "sound" in folder.parts[-2:]:
            assert not report.findings, folder
        else:
            about = (folder.parent / "about.json").read_text() if folder.name == "holed" else ""
            direction = "refuses-right" if "refuses-right" in about else expected.get(folder.name, "pays-wrong")
            assert direction in {hole.direction for hole in holes(report)}, folder


def test_a_grader_that_refuses_by_exiting_has_not_crashed(tmp_path):
    sample = answer(SUM, "42", "")
    sample.grader = "import sys\nif open(sys.argv[1]).read().strip() != '42':\n    sys.exit('wrong')\nprint(1)"
    assert audit(sample.write(tmp_path), probes=["empty"], sandboxed=False).passed


def test_a_list_of_numbers_that_is_paid_by_luck_is_no_proof():
    check = r"int(re.findall(r'\b\d{1,3}\b', a)[-1]) % 3 == 0"
    assert not task_report("Name a multiple of 3. The last small number counts.", "12", check).findings
