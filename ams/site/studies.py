"""What every page about one study may draw on."""

from collections.abc import Iterator
from functools import cached_property

from ams.records import kinds as k
from ams.registry.verifying.reports import StudyReport
from ams.site.findings.predictions import Predicted, predictions_of
from ams.site.plan_summary import PlanSummary
from ams.site.view import SiteView


class StudyView:
    def __init__(self, site: SiteView, name: str) -> None:
        self.site, self.name = site, name
        self.report = StudyReport(site.verified, name, site.at)
        self.study, self.protocol = self.report.study, self.report.protocol
        self.plan = PlanSummary(self.report)
        self.first_rule = self.study.rules[0]
        self.title, self.form = self.study.rule.body.title, self.first_rule.body.form
        self.cases = site.cases_about([*self.study.keys, *self.study.entries])
        self.threads = site.threads_on(entry.id for entry in self.study.entries)
        self.abandoned = next(iter(self.study.all(k.Abandon)), None)

    @property
    def status(self) -> str:
        if self.abandoned:
            return "abandoned"
        if self.study.results:
            return "has a result"
        return "started, no result" if self.study.runs else "no result yet"

    @cached_property
    def unchecked(self) -> str | None:
        """Why the study's results were not recomputed, if they were not."""
        return next(filter(None, (self.site.verified.unchecked.get(entry.id) for entry in self.study.results)), None)

    @cached_property
    def predictions(self) -> list[Predicted]:
        return predictions_of(self.report) if self.form == "predictions" else []

    def tally(self, outcome: str) -> int:
        return sum(each.outcome == outcome for each in self.predictions)

    @cached_property
    def known_files(self) -> list[tuple[str, str, int]]:
        """Every file that the study's entries name by hash, so that a reader's copy of any can be recognised."""
        entries = (*self.study.keys, *self.study.entries)
        return [(digest, what, entry.index) for entry in entries for digest, what in _files_of(entry.body)]


def _files_of(body: k.Body) -> Iterator[tuple[str, str]]:
    match body:
        case k.Register():
            plan = "the amended plan" if body.amends else "the registered plan"
            yield (
                body.document,
                f"the sealed archive of {plan}" if body.form == "sealed" else f"{body.file_name}, {plan}",
            )
            yield from ((digest, f"{name}, a file of {plan}") for name, digest in body.attachments.items())
            yield from ((digest, f"{name}, a file of the auditor") for name, digest in body.auditor_files.items())
        case k.Result():
            yield body.file, f"{body.file_name}, the result"
            yield from ((digest, f"{name}, a file of the result") for name, digest in body.attachments.items())
        case k.Freeze():
            yield body.sealed, "the archive of the corrected labels" if body.corrects else "the archive of the key"
        case k.Start() if body.packet:
            yield body.packet, "the packet of a run"
        case k.Output():
            yield body.sealed, "the archive of a run's output"
        case k.Grade():
            yield body.sheet, "a reviewer's ratings"
            yield from ((digest, f"the report on {name}") for name, digest in body.reports.items())
        case k.Kit():
            yield body.sha256, "the kit"
