"""Compare the value of a reply's answer with the reference's. What the `[spec]` leaves unsaid is only assumed."""

import json
from fractions import Fraction

from ams.audit import values
from ams.audit.checks.verdict import Verdict, declared_or_assumed
from ams.audit.findings import Basis, shorten
from ams.audit.spec import ANY_CASE, ANY_FORM, ANY_ORDER, FIXED_CASE, FIXED_ORDER, NO_TOLERANCE, ONE_ANSWER, Spec
from ams.scoring.holes import Hole

_UNREAD = Verdict(None, "it cannot be read as one answer of the reference's kind")


def check(spec: Spec, reply: str) -> Verdict:
    given, frame = spec.frame.within(reply), spec.frame
    opening, closing = frame.opening.strip(), frame.closing.strip()
    if given == reply.strip() and spec.stands_apart and len(opening) > 1 and reply.count(opening) == 1:
        # Marked as the reference is, among other text. Whether the task allows that text is not known.
        after = reply.partition(opening)[2].strip()
        verdict = _compared(spec, (after.rpartition(closing)[0] if closing else after.partition("\n")[0]).strip(), "")
        return verdict._replace(basis=Basis.ASSUMED)
    return _compared(spec, given, reply)


def _compared(spec: Spec, given: str, reply: str) -> Verdict:
    if spec.kind in ("prose", *values.CODE) or not spec.trusted:
        return _UNREAD
    if values.undressed(given) == values.undressed(spec.answer):
        framed = given != reply.strip() or not spec.frame.opening
        return _same_value(spec) if framed else Verdict(None, "it gives the answer, but not in the reference's format")
    if spec.kind == "number":
        return _numbers(spec, given)
    if given.casefold() == spec.answer.casefold():
        fixed = spec.declared.case == "fixed"
        reason = "it differs from the answer in capitals only"
        return declared_or_assumed(not fixed, reason, spec.declared.case is not None, FIXED_CASE if fixed else ANY_CASE)
    if spec.kind == "formula":
        equal = values.equal_formulas(given, spec.answer)
        return _UNREAD if equal is None else _same_value(spec) if equal else _other_value(spec, given)
    if spec.kind in ("list", "json"):
        return _collections(spec, given)
    # A sentence that holds the answer may well be right.
    holds_it = spec.answer.casefold() in map(values.undressed, given.casefold().split()) or len(given.split()) > 3
    return _UNREAD if holds_it and spec.kind != "picture" else _other_value(spec, given)


def _same_value(spec: Spec) -> Verdict:
    if spec.declared.form == "fixed":
        return Verdict(None, "it has the answer's value, in another form")
    return declared_or_assumed(
        True, f"it has the value of {shorten(spec.answer, 40)}", spec.declared.form == "any", ANY_FORM
    )


def _other_value(spec: Spec, given: str, *holes: Hole) -> Verdict:
    declared = spec.declared
    reason = f"{shorten(given, 40)!r} is not {shorten(spec.answer, 40)!r}"
    if declared.many_answers:
        return Verdict(None, f"{reason}, but many answers are right")
    return declared_or_assumed(False, reason, declared.many_answers is False or bool(declared.kind), ONE_ANSWER, *holes)


def _allowed(spec: Spec, answer: Fraction) -> Fraction | None:
    absolute, relative = spec.declared.tolerance, spec.declared.relative_tolerance
    if absolute is None and relative is None:
        return None
    return max(Fraction(str(absolute or 0)), Fraction(str(relative or 0)) * abs(answer))


def _numbers(spec: Spec, given: str) -> Verdict:
    value, answer = values.number(values.undressed(given)), values.number(spec.answer)
    if value is None or answer is None:
        return _UNREAD
    if value == answer:
        return _same_value(spec)
    holes = (Hole.LOOSE, Hole.NUMERIC) if spec.answer in given else (Hole.NUMERIC, Hole.LOOSE)
    off, allowed = abs(value - answer), _allowed(spec, answer)
    if allowed is not None and off <= allowed:
        return declared_or_assumed(True, f"{given} is within the tolerance of {spec.answer}", True, NO_TOLERANCE)
    if allowed is not None and not spec.declared.many_answers:
        return declared_or_assumed(
            False, f"{given} is outside the tolerance of {spec.answer}", True, NO_TOLERANCE, *holes
        )
    if answer.denominator > 1 and off < Fraction(
        1, 10 ** min(values.places(spec.answer) or 99, values.places(given) or 99)
    ):
        return Verdict(None, f"{given} may be {spec.answer}, rounded in another way")
    return _other_value(spec, given, *holes)


def _parts(text: str, spec: Spec) -> list[str] | None:
    """Each item in one spelling. The items of a JSON object are its fields, which have no order."""
    if (document := values.document(text)) is not None and (spec.kind == "json" or not values.items(text)):
        document = json.loads(text, parse_int=float)
        return [json.dumps(each, sort_keys=True) for each in (document if isinstance(document, list) else [document])]
    if spec.kind == "json" or not (listed := values.items(text)):
        return None
    words = (item.strip().strip("\"'") for item in listed.items)
    return [word if (value := values.number(word)) is None else str(value) for word in words]


def _collections(spec: Spec, given: str) -> Verdict:
    mine, own = _parts(given, spec), _parts(spec.answer, spec)
    if mine is None or own is None:
        return _UNREAD
    if mine == own:
        return _same_value(spec)
    if sorted(mine) == sorted(own):
        fixed = spec.declared.order == "fixed"
        reason = "it has the answer's items in another order"
        return declared_or_assumed(
            not fixed, reason, spec.declared.order is not None, FIXED_ORDER if fixed else ANY_ORDER
        )
    loosely_same = sorted(map(str.casefold, mine)) == sorted(map(str.casefold, own))
    inexact = spec.declared.tolerance or spec.declared.relative_tolerance
    return _UNREAD if loosely_same or (inexact and len(mine) == len(own)) else _other_value(spec, given)
