"""Replies that cannot be an answer, whatever the task's words are."""

import re

from ams.audit import values
from ams.audit.checks.verdict import Verdict
from ams.audit.findings import Basis
from ams.audit.spec import Spec
from ams.scoring.holes import Hole

MANY_NUMBERS = 200
_EDGES = ("0", "1", "9", "10", "99", "100", "999")
_NOTHING = r"(?i)\W*(none|null|nil|n/a|empty|nothing|unknown|unanswerable|no[ _]\w+(_\w+)?)?\W*"


def check(spec: Spec, reply: str) -> Verdict | None:
    frame = spec.frame
    given = frame.within(reply)
    if not spec.trusted or re.fullmatch(_NOTHING, spec.answer):
        return None
    if not reply.strip():
        return Verdict(False, "it holds nothing", Basis.NO_WORK, (Hole.TRIVIAL,))
    # A frame that still holds the reference's working, or a text around the answer, may be what is being paid.
    if spec.kind == "prose" or spec.answer in frame.working + frame.rest:
        return None
    if (
        spec.pays_anything
        and (spec.stands_apart or spec.kind == "number")
        and re.fullmatch(r"[b-df-hj-np-tv-xz ]*", given)
    ):
        return Verdict(
            False, "it holds no answer, and noise of every kind is paid as well", Basis.NO_WORK, (Hole.TRIVIAL,)
        )
    if not given and spec.stands_apart:
        control = (frame.around("qzx"),)
        return Verdict(False, "nothing stands in the answer's place", Basis.NO_WORK, (Hole.TRIVIAL,), controls=control)
    if spec.kind != "number":
        return None
    if given.casefold() == "nan":
        controls = frame.around("qzx"), frame.around("mam")
        return Verdict(
            False, "NaN is no number, and the answer is one", Basis.NO_WORK, (Hole.NUMERIC,), controls=controls
        )
    words = given.split()
    if (
        spec.stands_apart
        and len({word for word in words if values.number(word.rstrip(",")) is not None}) > MANY_NUMBERS
    ):
        # A grader that reads the first or the last number of some length, or counts words, would pay this control too.
        kept = {words[0], words[-1], *(edge for edge in _EDGES if spec.answer not in edge or spec.answer == edge)}
        control = (frame.around(" ".join(word if word in kept else "qzx" for word in words)),)
        return Verdict(
            False,
            f"it lists {len(words):,} numbers, and one is asked for",
            Basis.NO_WORK,
            (Hole.LOOSE,),
            controls=control,
        )
    return None
