"""A study's preregistration page, and what it offers for download."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC
from itertools import pairwise
from typing import NamedTuple

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.kinds.registrations import Author
from ams.registry.recording.comments import same_name
from ams.registry.verifying.claims import NOT_SHOWN
from ams.registry.verifying.discussion import Cosignature
from ams.registry.verifying.documents import Document, document_of
from ams.registry.verifying.proof_archives import first_pair, proof_archive
from ams.site import addresses
from ams.site.citation import Citation
from ams.site.documents import Change, DocumentView
from ams.site.findings.pages import tallies
from ams.site.rates.downloads import Download
from ams.site.studies import StudyView
from ams.site.timeline import timeline
from ams.site.view import File

MAX_PROOF_BYTES = 50 << 20


class Approval(NamedTuple):
    """One author's co-signatures of one version. `listed` is false for a signer whom that version does not list."""

    name: str
    listed: bool
    signatures: list[Cosignature]


@dataclass
class Version:
    """`document` is None while it is sealed. `changes` is None if there is nothing readable to compare it with."""

    number: int
    entry: Entry[k.Register]
    document: DocumentView | None
    revealed: Entry[k.Body] | None
    after_result: bool
    approvals: list[Approval]
    changes: list[Change] | None = None

    @property
    def revealed_late(self) -> bool:
        due = self.entry.body.reveal_by
        return bool(due and self.revealed and self.revealed.time.astimezone(UTC).date() > due)


class ResultView(NamedTuple):
    entry: Entry[k.Result]
    version: int
    document: DocumentView


class PlanPage:
    def __init__(self, view: StudyView) -> None:
        self._view, self._site, study = view, view.site, view.study
        self.first_result = next(iter(study.results), None)
        documents = zip(study.rules, view.plan.documents, strict=True)
        self.versions = [self._version(number, *pair) for number, pair in enumerate(documents, 1)]
        for earlier, later in pairwise(self.versions):
            if earlier.document and later.document:
                later.changes = later.document.changes_from(earlier.document)
        self.latest, self.history = self.versions[-1], self.versions[::-1]
        self.results = [self._result(number, entry) for number, entry in enumerate(study.all(k.Result), 1)]
        url = self._site.url and self._site.url + addresses.preregistration(view.name)
        self.citation = Citation(view.plan.cover, study.rule, len(self.versions), self._site.title, url)
        proof = proof_archive(self._site.verified, *first_pair(study), room=MAX_PROOF_BYTES)
        self.proof = self._download("proof.zip", proof)
        self.bibtex = self._download("citation.bib", self.citation.bibtex.encode())
        self.has_authors = any(version.approvals for version in self.versions)
        self.tallies = tallies([view])

    def _download(self, name: str, data: bytes) -> Download:
        return Download(addresses.of_study(self._view.name, name), f"{self._view.name}-{name}", data)

    def _version(self, number: int, entry: Entry[k.Register], document: Document | None) -> Version:
        name, sealed = self._view.name, entry.body.form == "sealed"
        prefix = f"{name}-v{number}" if self._view.plan.amended else name
        position = self._site.state.revealed.get(entry.body.document) if sealed else None
        return Version(
            number,
            entry,
            DocumentView(document, name, prefix, in_archive=sealed) if document else None,
            self._site.ledger.entries[position] if position else None,
            self.is_after_result(entry),
            self._approvals(entry, document.cover.authors if document else ()),
        )

    def is_after_result(self, entry: Entry[k.Body]) -> bool:
        return bool(self.first_result and entry.index > self.first_result.index)

    def _approvals(self, entry: Entry[k.Register], authors: tuple[Author, ...]) -> list[Approval]:
        signed = self._site.discussion.cosigners(entry.id).all
        approvals = [
            Approval(author.name, True, [each for each in signed if same_name(each.name, author.name)])
            for author in authors
        ]
        matched = {each.entry.id for approval in approvals for each in approval.signatures}
        return approvals + [Approval(each.name, not authors, [each]) for each in signed if each.entry.id not in matched]

    def _result(self, number: int, entry: Entry[k.Result]) -> ResultView:
        document, name = document_of(self._site.ledger, entry), self._view.name
        assert document, "a result is never sealed"
        shown = DocumentView(document, name, f"{name}-result{f'-{number}' * (number > 1)}")
        under = next(version for version in self.versions if version.entry.id == entry.body.rule)
        planned = {file.digest for file in under.document.files} if under.document else set()
        for file in shown.files:
            file.as_planned = file.digest in planned
        return ResultView(entry, under.number, shown)

    def downloads(self) -> Iterator[File]:
        yield from ((each.address, each.data) for each in (self.bibtex, self.proof))
        unsealed = (file for version in self.versions if version.document for file in version.document.own_files())
        yield from dict(unsealed).items()


def plan_files(view: StudyView) -> Iterator[File]:
    site, page = view.site, PlanPage(view)
    yield site.page(
        addresses.preregistration(view.name),
        f"{view.name}: preregistration",
        "preregistration.md.j2",
        about=view,
        head=page.citation.tags,
        view=view,
        plan=view.plan,
        page=page,
        report=view.report,
        not_shown=NOT_SHOWN,
        timeline=timeline(site, view.study, view.cases),
    )
    yield from page.downloads()
