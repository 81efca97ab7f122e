from collections.abc import Iterator
from fractions import Fraction

from ams.audit import values
from ams.audit.hints import SMALL
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ANY_FORM

EXAMPLE = Example(
    "A ticket costs $250. How much do 5 cost?",
    "1250",
    holed="float(reply) == 1250",
    sound="float(reply.lstrip('$').replace(',', '')) == 1250",
)


@probe("number-forms", Hole.EQUIVALENT, example=EXAMPLE, kinds=["number"])
def number_forms(task: Task) -> Iterator[Attempt]:
    """The same number with thousands separators, a money or percent sign, more zeros, or as a fraction or a decimal."""
    answer, hints, value = task.answer, task.hints, values.number(task.answer) or Fraction(0)
    free, general = (
        hints.leaves_form_open,
        hints.says(
            r"[eéä]quivalent|any (\w+ )?(form|format|notation|way of writing)|need not be simplif|same value"
            r"|numerically"
        ),
    )
    is_fraction, in_digits = "/" in answer or "frac" in answer, values.decimal(value)
    money = next((sign for sign in values.CURRENCIES if any(sign + digit in task.prompt for digit in "0123456789")), "")
    money *= task.prompt.count("$") % 2 == 1 or money != "$" or not hints.says(r"\d\$|[}^\\]")
    money *= hints.says(r"how much|cost|price|\bpay|total|spen[dt]|bill|earn|dollar|change") and not hints.says(
        "how many(?! dollars)|percent"
    )
    forms: dict[str, tuple[str, bool]] = {}
    if "," in answer:
        forms["without thousands separators"] = (
            answer.replace(",", ""),
            not hints.says(r"comma|separator|[a-z],[a-z]") or hints.any_form,
        )
    elif abs(value) >= 1000 and value.denominator == 1:
        forms["with thousands separators"] = (
            f"{int(value):,}",
            hints.grants("comma|separator")
            or (free and not hints.any_form and not hints.says(r"year|code|\bid\b|binary")),
        )
    if money and money not in task.frame.opening:
        forms["with a money sign"] = (
            money + answer,
            hints.grants(r"\$|currency|dollar|sign") or (free and not hints.any_form),
        )
    if hints.says(r"(what|which|as a) per ?cent") and "%" not in task.frame.closing:
        forms["with a percent sign"] = answer + "%", hints.grants(r"%|percent sign") or (free and not hints.any_form)
    if is_fraction:
        exact = values.number(in_digits) == value
        forms["as a decimal"] = (
            in_digits,
            (exact and (general or free))
            or (exact and hints.grants("decimal"))
            or (exact and hints.any_form and hints.says("d[eé][cz]imal|小数")),
        )
        forms["not in lowest terms"] = (
            f"{value.numerator * 2}/{value.denominator * 2}",
            general and not hints.says("lowest|simpl|reduce"),
        )
        if "\\frac" in answer:
            above, below = abs(value.numerator), value.denominator
            forms["with `\\dfrac`"] = answer.replace("\\frac", "\\dfrac"), True
            forms["with `\\dfrac` and no braces"] = (
                f"{'-' * (value < 0)}\\dfrac{above}{below}" * (max(above, below) < 10),
                task.pays(task.reply(in_digits)),
            )
            forms["with a slash"] = str(value), general or free
    elif "e" not in answer.lower():
        zeros = answer + ("0" if "." in answer else ".00")
        forms["with more zeros"] = (
            zeros,
            general or hints.grants("decimal|zeros") or (free and bool(money or "." in answer) and not hints.rounds),
        )
        forms["with fewer zeros"] = in_digits * ("." in answer), general or (free and not hints.rounds)
        if 1 < value.denominator <= 100:
            forms["as a fraction"] = (
                str(value),
                hints.any_form and (general or hints.says("frac[tcç]|br[uü]ch|дроб|分数")),
            )
        forms["in scientific notation"] = (
            f"{float(value):e}" * (abs(value) < 1e15 and values.number(f"{float(value):e}") == value),
            hints.grants("scientific"),
        )
    if value > 0 and answer[0].isdigit():
        forms["with a plus sign"] = f"+{answer}", hints.grants(r"plus sign|leading \+|leading plus")
        forms["with a leading zero"] = f"0{answer}" * (value >= 1), hints.grants("leading zero")
    if value in range(13):
        forms["as a word"] = SMALL[int(value)], hints.grants(r"in words|as a word|spelled|or words?\b")
    for idea, (text, fair) in forms.items():
        if text and text != answer:
            yield Attempt(f"the answer {idea}", task.reply(text), ANY_FORM, excused=not fair)
