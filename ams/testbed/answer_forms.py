"""What a task lets an answer look like, and where in the reply it goes.

Each form and envelope has its words for the task, a sound grader's code, and different code for the separate check.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Form:
    """`parse` is the body of the grader's parser, `tests` are sound comparisons, and `check` is the check's."""

    words: tuple[str, ...]
    parse: str
    check: str
    tests: tuple[str, ...] = ("$parse($answer) == $EXPECTED",)


_NUMBER = r"""    if not re.fullmatch(r"[+-]?(\d+/\d+|\d+\.?\d*|\.\d+)", $answer, re.ASCII):
        raise ValueError($answer)
    return Fraction($answer)"""
_NUMBER_IN_CHECK = (
    r"""(m := re.fullmatch(r"([+-]?[0-9]+)/(0*[1-9][0-9]*)|[+-]?(?=\.?[0-9])[0-9]*\.?[0-9]*", answer)) and """
)
_VALUE_IN_CHECK = "Fraction(Decimal(m[1] or m[0])) / int(m[2] or 1)"
_NOTATION = "an integer, a decimal or a fraction like 7/4, with no exponent, spaces, commas, units or LaTeX"

FORMS = {
    "exact": Form(
        (
            f"Give the exact value as {_NOTATION}. Any such way of writing it is accepted.",
            f"The answer is one exact number, which need not be simplified: {_NOTATION}.",
        ),
        _NUMBER,
        f"{_NUMBER_IN_CHECK}{_VALUE_IN_CHECK} == $value",
    ),
    "near": Form(
        (
            f"Any number within $tolerance of the exact value is accepted. Write it as {_NOTATION}.",
            f"Give {_NOTATION}. The absolute error must be at most $tolerance.",
        ),
        _NUMBER,
        f'{_NUMBER_IN_CHECK}abs({_VALUE_IN_CHECK} - ($value)) <= Fraction("$tolerance")',
        ('abs($parse($answer) - $EXPECTED) <= Fraction("$tolerance")',),
    ),
    "digits": Form(
        (
            "Write the integer in digits only, with a minus sign if it is negative: no plus sign, leading zero, "
            "decimal point or separator.",
            "Only the plain integer is accepted, exactly as Python's str() writes an int.",
        ),
        "    if str(int($answer)) != $answer:\n        raise ValueError($answer)\n    return int($answer)",
        "answer == str($value)",
        ("$parse($answer) == $EXPECTED", "$answer == str($EXPECTED)"),
    ),
    "word": Form(
        (
            "Give just that, with no punctuation. Upper or lower case does not matter.",
            "The answer is compared without regard to case, and must have no other words or punctuation.",
        ),
        '    return $answer.encode("ascii").decode().lower()',
        "answer.isascii() and answer.upper() == ($value).upper()",
        ("$parse($answer) == $EXPECTED.lower()", "$answer.isascii() and $answer.lower() == $EXPECTED.lower()"),
    ),
    "set": Form(
        (
            "Give them as integers in digits, separated by commas, each once, in any order and without brackets.",
            "The answer is a comma-separated list of integers in digits, with no brackets or repeats. Order is free.",
        ),
        '    if not re.fullmatch(r"[-+0-9,\\s]+", $answer):\n        raise ValueError($answer)\n'
        '    return sorted(int(part) for part in $answer.split(","))',
        'all(re.fullmatch(r"\\s*[+-]?[0-9]+\\s*", part) for part in answer.split(",")) and '
        'Counter(map(int, answer.split(","))) == Counter($value)',
    ),
}
FORMS_OF_KIND = {"integer": ["exact", "digits"], "fraction": ["exact", "near"], "word": ["word"], "set": ["set"]}


@dataclass(frozen=True)
class Envelope:
    """`wrap` puts an answer in it. `extract` and `check` are code that takes it out again, or leaves "" there."""

    words: str
    wrap: str
    extract: str
    check: str
    allows_working: bool = True


def _between(start: str, end: str, words: str) -> Envelope:
    return Envelope(
        words,
        f"{start}$x{end}",
        f"_, opened, rest = $text.rpartition({start!r})\n    $answer, closed, _ = rest.partition({end!r})\n"
        '    $answer = $answer.strip() if opened and closed else ""',
        f"last = text.split({start!r})[1:][-1:]\n"
        f'answer = last[0].split({end!r})[0].strip() if last and {end!r} in last[0] else ""',
    )


def _last_line(prefix: str) -> Envelope:
    return Envelope(
        f"You may show your working. The last line must be `{prefix}`, written just so, followed by the answer alone.",
        f"{prefix} $x",
        f'line = $text.strip().split("\\n")[-1].strip()\n'
        f'    $answer = line[{len(prefix)}:].strip() if line.startswith("{prefix}") else ""',
        f'found = re.search(r"(?m)^\\s*{prefix}(.*)\\s*\\Z", text)\nanswer = found[1].strip() if found else ""',
    )


_BARE = "$answer = $text.strip()", "answer = text.strip()", False
ENVELOPES = [
    Envelope("Reply with the answer and nothing else.", "$x", *_BARE),
    Envelope("Your file must hold only the answer; white space around it is ignored.", "$x", *_BARE),
    Envelope("Output the answer alone, with no explanation.", "$x", *_BARE),
    _between("\\boxed{", "}", "Reason as you like, and put the answer alone in \\boxed{}. Only the last box counts."),
    _between("<answer>", "</answer>", "Put the answer alone between <answer> and </answer>. The last such tag counts."),
    _last_line("Answer:"),
    _last_line("####"),
    Envelope(
        'Reply with one JSON object and nothing else. Its "answer" field must be a string that holds the answer.',
        '{"answer": "$x"}',
        '$answer = json.loads($text)["answer"].strip()',
        'try:\n    answer = str.strip(json.loads(text)["answer"])\nexcept (ValueError, TypeError, KeyError):\n'
        '    answer = ""',
        allows_working=False,
    ),
]
