"""Given a candidate, the auditor judges that alone."""

import pytest

from tests.audit import answer_samples, code_samples
from tests.audit.graders import holes

SAMPLES = answer_samples.SAMPLES | code_samples.SAMPLES
BISECT = (
    "from bisect import bisect_left\ndef find(xs, x):\n    i = bisect_left(xs, "
    "x)\n    return i if xs[i:i + 1] == [x] else -1\n"
)


@pytest.mark.parametrize(
    ("name", "candidate", "found"),
    [
        ("integer 3", "84", None),
        ("integer 3", "83", None),
        ("integer 3", "184", "loose-matching"),
        ("integer 6", "-84", "numeric-gap"),
        ("tolerance 0", "12.57", None),
        ("any order 0", "7,5,3,2", None),
        ("any order 1", "7, 5, 3, 2", "equivalent-refused"),
        ("aliases 0", "USA", "loose-matching"),
        ("answer line 0", "9 + 9 = 18, and 18 + 9 = 27, not 28.\nAnswer: 27", None),
        ("last number 0", "6 ants times 6 legs gives 36", None),
        pytest.param("sorted input", BISECT, None, marks=pytest.mark.slow),
        pytest.param(
            "sorted input",
            "def find(xs, x):\n    return xs.index(x) if x in xs else -1\n",
            None,
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "any order",
            "def divisors(n):\n    return [n // d for d in range(1, n + 1) if n % d == 0]\n",
            None,
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "no negatives",
            "def largest_size(xs):\n    return max(map(abs, xs), default=0)\n",
            None,
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "no negatives",
            "def largest_size(xs):\n    return max(xs, default=0)\n",
            "weak-tests",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "no centuries", "def is_leap(year):\n    return year % 4 == 0\n", "weak-tests", marks=pytest.mark.slow
        ),
    ],
)
def test_flags_only_a_candidate_that_the_grader_treats_wrongly(tmp_path, name, candidate, found):
    assert holes(SAMPLES[name][1].audit(tmp_path, candidate)) == ({found} if found else set())
