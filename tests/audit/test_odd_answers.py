"""Whatever the reference and the candidate hold, making probes and judging never fail."""

from itertools import chain
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from ams.audit.answers.examiner import AnswerExaminer
from ams.audit.source import GraderSource
from ams.audit.wording import Wording

PIECES = [
    *'0159-+.,/ \n"{}[]()$^!%:=eAx',
    "Answer: ",
    r"\frac",
    r"\boxed{",
    '{"a": ',
    "1e999",
    "NaN",
    " or ",
    "9" * 400,
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
STATEMENTS = st.sampled_from(
    [
        "",
        "What is 1 / 0? Only the number.",
        "List them in any order, within 5%.",
        "Give JSON, to 3 significant figures.",
    ]
)


@given(STATEMENTS, TEXTS, TEXTS)
def test_a_probe_or_verdict_is_made_for_any_text(tmp_path_factory, statement, reference, candidate):
    bench = SimpleNamespace(
        reference=reference.encode(), source=GraderSource(tmp_path_factory.mktemp("grader")), output_for=str
    )
    examiner = AnswerExaminer(bench, Wording(statement), prose=True)
    assert list(chain(examiner.trivial(), examiner.probes(), examiner.rescues()))
    assert examiner.judge(candidate.encode()).reason
    assert examiner.judge(reference.encode()).right is not False
