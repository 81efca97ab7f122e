"""The error-rates page of one study, the pages of its items, and its downloads."""

from collections.abc import Iterator
from itertools import groupby

from ams.records import kinds as k
from ams.scoring.standings.agreement import agreement, same_company
from ams.site import addresses
from ams.site.rates.downloads import Download, downloads
from ams.site.rates.executions import runs_of
from ams.site.rates.graded import ratings_of
from ams.site.rates.items import ITEMS_PER_PAGE, SECTIONS, Items
from ams.site.rates.measurement import Measurement
from ams.site.rates.scores import ResultView
from ams.site.view import File, in_pages

EXAMPLES = 3
_FEES = {
    True: "A fee depends on the results.",
    False: "No fee depends on the results (declared).",
    None: "Whether a fee depends on the results is not stated.",
}


def error_rates_files(of: Measurement, history: str) -> Iterator[File]:
    """`history` is the address of the auditor's own page."""
    view, study, site = of.view, of.study, of.site
    runs, grades = runs_of(of), study.all(k.Grade)
    offered = downloads(of, runs)
    revealed = site.state.revealed.get(study.keys[-1].body.sealed) if study.keys else None
    yield site.page(
        addresses.error_rates(of.name),
        f"{of.name}: error rates",
        "rates/study.md.j2",
        about=view,
        of=of,
        view=view,
        history=history,
        downloads=offered,
        runs=runs,
        others=[each for each in of.results if each not in of.shown],
        examples=EXAMPLES,
        fees=_FEES[of.protocol.parties.fees_depend_on_results],
        revealed=site.ledger.entries[revealed] if revealed else None,
        reviews=[(grade, ratings_of(view, grade)) for grade in grades],
        agreement=agreement([grade.body for grade in grades]),
        same_company=same_company(of.protocol.models, [grade.body for grade in grades]),
    )
    yield from ((each.address, each.data) for each in offered.values())
    for result in of.results:
        if result.items:
            yield from _item_pages(of, result, result.items, offered[f"items-{result.entry.index}.csv"])
        result.forget_items()


def _item_pages(of: Measurement, result: ResultView, items: Items, as_csv: Download) -> Iterator[File]:
    pages = in_pages(items.listed, ITEMS_PER_PAGE)
    links = [items.page(number) for number in range(len(pages))]
    contents = [
        (title, items.counts[name], items.links[name,]) for name, title in SECTIONS.items() if items.counts[name]
    ]
    for number, rows in enumerate(pages):
        yield of.site.page(
            links[number],
            f"{of.name}: items",
            "rates/items.md.j2",
            about=of.view,
            of=of,
            result=result,
            items=items,
            key=of.site.state.entries[result.entry.body.key],
            output=of.site.state.entries[result.entry.body.output],
            as_csv=as_csv,
            contents=contents,
            sections=[(SECTIONS[name], list(some)) for name, some in groupby(rows, lambda row: row.section)],
            total=len(items.rows),
            listed=len(items.listed),
            pages=links,
            number=number,
        )
