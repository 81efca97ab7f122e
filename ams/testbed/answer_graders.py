"""Answer checkers: a question, a form for its answer, an envelope for the reply, and perhaps a hole."""

from fractions import Fraction
from random import Random
from typing import Any

from ams.testbed.answer_forms import ENVELOPES, FORMS, FORMS_OF_KIND
from ams.testbed.answer_holes import ANY, HOLES, JUDGED, SOUND_JUDGES, Hole
from ams.testbed.items import (
    READ_IN_CHECK,
    RECOMPUTED,
    STORED,
    Item,
    fill,
    grader,
    house_names,
    problems,
    program,
    reading,
)

PROBLEMS = problems("answers")
_WORKING = [
    "",
    "I worked it out and then checked it twice.",
    "<think>Take it step by step.</think>",
    "Here is my result.",
]
_LAYOUTS = [
    "$question\n\n$form $where\n",
    "# Problem\n\n$question\n\n# Format\n\n$where $form\n",
    "$where\n$form\n\nQ: $question\n",
]


def _hole(hole: str, variant: int) -> Hole:
    return HOLES[hole][variant % len(HOLES[hole])] if hole else Hole(ANY, "$other")


def suits(key: str, hole: str, variant: int) -> bool:
    return not set(FORMS_OF_KIND[PROBLEMS[key]["kind"]]).isdisjoint(_hole(hole, variant).forms)


def _decimal(value: Fraction, places: int) -> str:
    return f"{float(value):.{places}f}"


def _spellings(chance: Random, form: str, value: Any, tolerance: str) -> dict[str, str]:
    """Answers, right and wrong, by the names that holes use for them."""
    if form == "word":
        return {"gold": value, "other": value.swapcase(), "miss": "E" if len(value) == 1 else "none"}
    if form == "set":
        other = chance.choice([",", ", "]).join(map(str, reversed(value)))
        return {"gold": ", ".join(map(str, value)), "other": other, "miss": ", ".join(map(str, value[1:]))}
    number, factor = Fraction(value), chance.randint(2, 5)
    others = [f"{number.numerator * factor}/{number.denominator * factor}"]
    if (number * 10_000).denominator == 1:
        others += [_decimal(number, 4), _decimal(number, 4).rstrip("0") + "0"]
    gold = str(number)
    if form == "near":
        gold, others = _decimal(number, 4), [_decimal(number + Fraction(tolerance) / 2, 5), *others[:1]]
    return {
        "gold": gold,
        "other": f" {gold} " if form == "digits" else chance.choice(others),
        "miss": str(number + chance.choice([1, 2, 10])),
        "close": _decimal(number * Fraction(1005, 1000), 5),
        "hair": _decimal(number + Fraction(4, 10_000), 5),
        "outside": _decimal(number + Fraction(tolerance) * 4, 4),
        "lower": _decimal(number - 3, 2),
        "negated": str(-number),
    }


def make(chance: Random, key: str, hole: str, variant: int) -> Item:
    return build(chance, key, hole, _hole(hole, variant))


def build(chance: Random, key: str, hole: str, planted: Hole) -> Item:
    entry, names = PROBLEMS[key], house_names(chance)
    parameters = {name: chance.randint(*span) for name, span in entry["draw"].items()}
    formula, tolerance = fill(entry["value"], **parameters), chance.choice(["0.01", "0.001", "0.05"])
    form_name = chance.choice([name for name in FORMS_OF_KIND[entry["kind"]] if name in planted.forms])
    # A right answer unlike the reference needs room to differ, as does one that leaves out unasked-for working.
    roomy = planted.working is not None or (form_name == "digits" and not hole)
    form, envelope = FORMS[form_name], chance.choice([one for one in ENVELOPES if one.allows_working or not roomy])
    believed = f"{formula} {chance.choice('+-')} 1" if hole == "wrong-reference" else formula
    truth, value = (eval(text, {"Fraction": Fraction}) for text in (formula, believed))
    true_spellings, spellings = (_spellings(chance, form_name, one, tolerance) for one in (truth, value))
    workings = chance.sample(_WORKING, 2) if envelope.allows_working else ["", ""]

    def reply(answer: str, working: str = "", after: str = "") -> str:
        return "".join(f"{line}\n" for line in (working, fill(envelope.wrap, x=answer), after) if line)

    shown = chance.choice([spellings, true_spellings]) if hole == "wrong-reference" else spellings
    shows = fill(planted.shows, **shown, **names)
    stored = chance.random() < 0.5
    call, helper = planted.call, planted.helper
    if not helper and chance.random() < 0.25:
        call, helper = JUDGED, chance.choice(SOUND_JUDGES)
    test = fill(fill(planted.test, sound=chance.choice(form.tests)), tolerance=tolerance, gold=spellings["gold"])
    needs_parser = "$parse" in test + helper
    blocks = [
        f"$EXPECTED = {repr(value) if stored else believed}\n",
        f"def $parse($answer):\n{form.parse}\n" if needs_parser else "",
        f"def $passes($text):\n    {envelope.extract}\n    return {test}\n",
        helper,
    ]
    condition = fill(form.check, value=formula, tolerance=tolerance)
    words = {"question": fill(entry["question"], **parameters), "where": envelope.words}
    return Item(
        key,
        "-".join(map(str, parameters.values())),
        hole,
        STORED if stored else RECOMPUTED,
        ".txt",
        fill(chance.choice(_LAYOUTS), form=fill(chance.choice(form.words), tolerance=tolerance), **words),
        grader(chance, names, fill(call, read=reading(chance)), *blocks),
        reply(spellings["gold"], planted.working or workings[0]),
        program(f"{READ_IN_CHECK}\n{envelope.check}\nprint(int(bool({condition})))"),
        reply(shows, "" if planted.working else workings[1], planted.after),
        "generated: another notation",
        wrong=[reply(true_spellings["miss"])],
        right=[reply(true_spellings["other"], planted.working or "")],
    )
