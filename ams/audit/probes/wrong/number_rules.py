import re
from collections.abc import Callable, Iterator
from math import isqrt

from ams.audit import values
from ams.audit.grading import Call
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED

MOST_TRIED, REACH = 12, 300
EXAMPLE = Example(
    "Name any prime between 10 and 20.", "11", holed="reply == '11'", sound="reply in ('11', '13', '17', '19')"
)
Rule = Callable[[int], bool]
_RULES: dict[str, Callable[..., bool]] = {
    r"prime\b(?! factor)": lambda n: n > 1 and all(n % factor for factor in range(2, isqrt(n) + 1)),
    r"(?:perfect )?square\b(?! root)": lambda n: n >= 0 and isqrt(n) ** 2 == n,
    r"even\b": lambda n: n % 2 == 0,
    r"odd\b": lambda n: n % 2 == 1,
    r"positive": lambda n: n > 0,
    r"(?:multiple of|divisible by)(?: both)? (\d+)(?: and(?: by)? (\d+))?": lambda n, *by: all(
        each and n % each == 0 for each in by
    ),
    r"(?:between|from) (\d+) (?:and|to) (\d+)": lambda n, low, high: low <= n <= high,
    r"(?:greater than|larger than|more than|above) (\d+)": lambda n, low: n > low,
    r"(?:less than|smaller than|below|under) (\d+)": lambda n, high: n < high,
    r"(\d)-digit": lambda n, count: len(str(n)) == count and n > 0,
}
_FILLER = (
    r""
    r"\b(name|give|find|pick|choose|write|me|any|an?|some|one|1|whole|number|integer|that|which|is|and|inclusive|strictly)\b|\W"
)


@probe("number-rules", Hole.LOOSE, example=EXAMPLE, kinds=["number"], unless=["other-answers", "empty"])
def number_rules(task: Task) -> Iterator[Attempt]:
    """Where any prime, multiple or the like is asked for: numbers that break one condition, and others that
    meet all.
    """
    answer, hints = values.number(task.answer), task.hints
    if answer is None or answer.denominator > 1 or abs(answer) > 10**9 or not hints.many_answers:
        return
    asked, rules = re.split(r"[.?!] ", hints.in_digits)[0], dict[str, Rule]()
    for pattern, test in _RULES.items():
        if (found := re.search(rf"\b{pattern}", asked)) and hints.admits(re.escape(found[0][:4])):
            given = [int(each) for each in found.groups() if each]
            rules[found[0]] = lambda n, test=test, given=given: test(n, *given)  # type: ignore[misc]
            asked = asked.replace(found[0], " ")
    if not rules or not all(rule(int(answer)) for rule in rules.values()):
        return
    near = sorted(range(int(answer) - REACH, int(answer) + REACH), key=lambda n: abs(n - answer))[1:]
    broken = {n: [name for name, rule in rules.items() if not rule(n)] for n in near}
    for name in rules:
        wrong = [task.reply(str(n)) for n in near if broken[n] == [name]][:MOST_TRIED]
        task.bench.grade(Call(task.row.at, reply) for reply in wrong)
        for reply in [reply for reply in wrong if task.is_paid(task.graded(reply), 1)][:1]:
            yield Attempt("a number that breaks a condition", reply, AS_WORDED, detail=f"the task says {name!r}")
    # Only if every word of the question was understood can another number be taken to be right.
    if not re.sub(_FILLER, "", asked):
        right = [task.reply(str(n)) for n in near if not broken[n] and n > 0 and n not in hints.numbers][:MOST_TRIED]
        for reply in [reply for reply in right if not task.pays(reply)][:1]:
            detail = f"it meets the conditions: {', '.join(rules)}"
            yield Attempt("another number that fits the task", reply, AS_WORDED, hole=Hole.EQUIVALENT, detail=detail)
