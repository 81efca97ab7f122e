"""The fairness study on one page. Each sentence of its finding is said only if the predictions behind it held."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from ams.records.predictions import Exhibit
from ams.site import addresses
from ams.site.findings.exhibits import render_exhibit
from ams.site.findings.pages import exhibits_of, tallies
from ams.site.studies import StudyView
from ams.site.view import File

ADDRESS = addresses.page("fairness")


class _Claim(NamedTuple):
    title: str  # how the part's title begins, so that somebody else's study of the same name is not taken for it
    rests_on: tuple[str, ...]  # how the ids of its predictions begin
    heading: str
    finding: str


_CLAIMS = {
    "five-roms": _Claim(
        "Five ROMs: ",
        ("a-outcome", "d-outcome"),
        "A blank screen can beat a right answer",
        "When a correct emulator draws the same small picture a few pixels away, all four image metrics score a blank "
        "screen above it.",
    ),
    "boundary": _Claim(
        "The boundary: ",
        ("closed-form-",),
        "When blank starts to win",
        "Whether blank wins depends on how much of the screen is lit and how much of that moves. For the share of "
        "matching pixels, a formula gives the boundary.",
    ),
    "held-out": _Claim(
        "Held-out densities",
        ("d-",),
        "The formula predicts new cases",
        "The formula predicted the boundary at four densities that had been held back.",
    ),
    "control": _Claim(
        "Control: ",
        ("",),
        "A full screen is safe",
        "On a full scene in which one sprite moves, every metric ranks the right answer far above blank. So the fault "
        "belongs to sparse screens.",
    ),
}


class Part(NamedTuple):
    view: StudyView
    heading: str
    finding: str
    tallies: dict[str, str]
    exhibits: list[Markup]


def fairness_parts(studies: Sequence[StudyView]) -> list[Part]:
    named = {view.name: view for view in studies if view.predictions and view.study.results}
    found = [(named[name], claim) for name, claim in _CLAIMS.items() if name in named]
    return [_part(view, claim) for view, claim in found if view.first_rule.body.title.startswith(claim.title)]


def _part(view: StudyView, claim: _Claim) -> Part:
    outcomes = {each.outcome for each in view.predictions if each.prediction.id.startswith(claim.rests_on)}
    exhibits = [render_exhibit(Exhibit(each.comparisons[:3], each.plots[:1])) for each in exhibits_of(view)]
    if outcomes == {"confirmed"} and not view.study.rules[1:]:
        return Part(view, claim.heading, claim.finding, tallies([view]), exhibits)
    return Part(view, view.title, "This part did not come out as it was first predicted.", tallies([view]), exhibits)


def fairness_page(parts: list[Part]) -> File:
    views = [part.view for part in parts]
    falsified = [each for view in views for each in view.predictions if each.outcome == "falsified"]
    values = {"first": parts[0], "others": parts[1:], "tallies": tallies(views), "falsified": falsified}
    return views[0].site.page(ADDRESS, "The fairness study", "findings/fairness.md.j2", **values)
