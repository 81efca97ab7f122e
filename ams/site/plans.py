"""A study's preregistration page."""

from collections.abc import Iterator

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.claims import NOT_SHOWN
from ams.site import addresses
from ams.site.studies import StudyView
from ams.site.timeline import timeline
from ams.site.view import File

MAX_SHOWN_DOCUMENT_BYTES = 20_000


def plan_files(view: StudyView) -> Iterator[File]:
    site = view.site

    def shown_document(rule: Entry[k.Register]) -> str:
        """A short plan in UTF-8 is shown as well as offered for download."""
        if rule.body.form == "sealed":
            return ""
        data = site.ledger.read(rule.body.document)
        text = data.decode("utf-8-sig", "replace") if len(data) <= MAX_SHOWN_DOCUMENT_BYTES else ""
        return "" if "\ufffd" in text or "\0" in text else text

    yield site.page(
        addresses.preregistration(view.name),
        f"{view.name}: preregistration",
        "preregistration.md.j2",
        view=view,
        study=view.study,
        report=view.report,
        kinds=k,
        not_shown=NOT_SHOWN,
        timeline=timeline(site, view.study, view.cases),
        shown_document=shown_document,
    )
