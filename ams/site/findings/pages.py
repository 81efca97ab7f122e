"""The page of a study of predictions: the tally, what was seen, and each verdict."""

from ams.records import kinds as k
from ams.records.predictions import Exhibit
from ams.site import addresses
from ams.site.findings.exhibits import render_exhibit
from ams.site.findings.predictions import OUTCOMES
from ams.site.studies import StudyView
from ams.site.view import File


def exhibits_of(view: StudyView) -> list[Exhibit]:
    digests = (entry.body.exhibit for entry in view.study.all(k.Observe))
    return [view.site.ledger.read_json(digest, Exhibit) for digest in digests if digest]


def tallies(views: list[StudyView]) -> dict[str, str]:
    total = sum(len(view.predictions) for view in views)
    return {outcome: f"{sum(view.tally(outcome) for view in views):,} of {total:,}" for outcome in OUTCOMES}


def findings_page(view: StudyView) -> File:
    return view.site.page(
        addresses.findings(view.name),
        f"{view.name}: findings",
        "findings/study.md.j2",
        about=view,
        view=view,
        document=view.site.ledger.predictions(view.study.rule),
        tallies=tallies([view]),
        exhibits=list(map(render_exhibit, exhibits_of(view))),
    )
