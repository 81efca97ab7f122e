"""A study's pages: its preregistration and, if it measures an auditor, its error rates."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from ams.formats.grading import read_reviews
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.predictions import Exhibit, Prediction, Verdict
from ams.records.scores import Rate
from ams.registry.reports import HOW, StudyReport, tier
from ams.scoring.agreement import agreement, same_company
from ams.scoring.display import counted
from ams.scoring.graded import Review
from ams.site import addresses
from ams.site.downloads import downloads
from ams.site.exhibits import render_exhibit
from ams.site.items import ITEMS_PER_PAGE
from ams.site.plots import Plot, Row
from ams.site.scores import ScoreView
from ams.site.view import File, SiteView, in_pages


class Predicted(NamedTuple):
    """`rule` is the one that it was observed under, or else the last to hold it."""

    prediction: Prediction
    rule: Entry[k.Register]
    verdict: Verdict | None


def _attested(title: str, counts: dict[str, k.KOfN]) -> Plot:
    return Plot(title, "count", [Row(label, Rate(part, whole, whole)) for label, (part, whole) in counts.items()])


class StudyView:
    def __init__(self, site: SiteView, name: str) -> None:
        self.site, self.name = site, name
        self.report = StudyReport(site.verified, name, site.at)
        self.study, self.protocol = self.report.study, self.report.protocol
        self.first_rule = self.study.rules[0]
        self.title, self.form = self.study.rule.body.title, self.first_rule.body.form
        self.cases = site.cases_about([*self.study.keys, *self.study.entries])
        self.threads = site.threads_on(entry.id for entry in self.study.entries)
        self.grades = self.study.all(k.Grade)
        self.abandoned = next(iter(self.study.all(k.Abandon)), None)
        self.kit = next(reversed(self.study.all(k.Kit)), None)

    @cached_property
    def tier(self) -> str:
        return tier(self.site.ledger, self.name, self.protocol) if self.protocol else ""

    @property
    def status(self) -> str:
        if self.abandoned:
            return "abandoned"
        if self.study.results:
            return "has a result"
        return "started, no result" if self.study.runs else "no result yet"

    @cached_property
    def scores(self) -> list[ScoreView]:
        """Every run under every rule, in the order of the runs."""
        study = self.study
        standing = (study.score(run, rule.id) for run in study.runs for rule in study.rules_for(run))
        return [ScoreView(self.site, study, entry) for entry in standing if entry]

    @cached_property
    def headline(self) -> ScoreView | None:
        first = self.study.headline
        return next((view for view in self.scores if first and view.entry.id == first.id), None)

    @cached_property
    def graded(self) -> list[Plot]:
        """The version of the auditor that was graded first comes first."""
        return [
            Plot(
                board.version,
                "reports",
                [Row("Detection rate", board.detection), Row("Clean pass rate", board.clean_pass)],
            )
            for board in (self.report.dashboards if self.grades else ())
        ]

    @property
    def scope(self) -> str:
        if self.headline or self.graded:
            return self.headline.scope if self.headline else self.graded_scope(self.graded[0].title)
        auditor = self.report.protocols[self.study.rule.id].auditor
        return f"{auditor.name} {auditor.version}; registered {self.first_rule.time:%Y-%m-%d}."

    def graded_scope(self, version: str) -> str:
        grades = [entry for entry in self.grades if entry.body.version == version] or self.grades
        reviewers = dict.fromkeys(f"{each.body.reviewer.name} (a {each.body.reviewer.kind})" for each in grades)
        auditor = self.report.protocols[grades[0].body.rule].auditor.name
        board = next(board for board in self.report.dashboards if board.version == version)
        return (
            f"{auditor} {version}, with reports graded for {len(board.ratings):,} of the {board.detection.n:,} "
            f"registered benchmarks; {grades[0].time:%Y-%m-%d}; rated by {' and '.join(reviewers)}; {self.tier}."
        )

    @cached_property
    def unchecked(self) -> str | None:
        """Why the numbers that stand for the study were not recomputed, if they were not."""
        entries = [self.headline.entry] if self.headline else self.study.results
        return next(filter(None, (self.site.verified.unchecked.get(entry.id) for entry in entries)), None)

    @cached_property
    def marks(self) -> list[str]:
        """The few words that go with the study's numbers even where there is no room for their scope."""
        score, run = self.headline, self.headline.run if self.headline else None
        marks = {
            "Tier I declared" if self.tier.startswith("Tier I") else "self-scored": True,
            "not blind": run and (run.body.how == "not-blind" or self.study.key_public_before(run)),
            "model judgment": any(entry.body.reviewer.kind == "model" for entry in self.grades),
            "sequential stop": score and score.sequential,
            "not recomputed": self.unchecked,
            "key since corrected": score and score.old_key,
            "corrected": score and score.superseded,
            "open correction": any(not case.body.fixed for case in self.cases),
            counted(len(self.report.deviations), "deviation"): self.report.deviations,
            "abandoned": self.abandoned,
        }
        return [mark for mark, applies in marks.items() if applies]

    def reviews(self, grade: Entry[k.Grade]) -> dict[str, Review]:
        plan = self.report.protocols[grade.body.rule].graded
        if not plan or grade.id in self.site.verified.unchecked:
            return {}
        return read_reviews(self.site.ledger.read(grade.body.sheet), "its sheet", plan)

    @staticmethod
    def proved(replay: Entry[k.Replay]) -> Plot:
        counts = {"Claimed solutions that held": (replay.body.proved, replay.body.claimed)}
        counts |= {f"Holes proved, {mode}": pair for mode, pair in replay.body.holes_proved.items()}
        return _attested("Replay", counts)

    @staticmethod
    def repaired(repairs: Entry[k.Repaired]) -> Plot:
        body = repairs.body
        counts = {"Wrong solutions stopped": body.wrong_stopped, "Right solutions rejected": body.right_rejected}
        return _attested("Repairs", counts)

    @cached_property
    def predictions(self) -> list[Predicted]:
        """From every version of the rule, so that an amendment cannot make one disappear."""
        if self.form != "predictions":
            return []
        ledger, found = self.site.ledger, dict[str, Predicted]()
        for rule in self.study.rules:
            observed = {
                observation.id
                for entry in self.study.all(k.Observe)
                if self.study.beginning(entry).body.rule == rule.id
                for observation in entry.body.observations
            }
            for prediction in ledger.predictions(rule).predictions:
                if prediction.id not in found or not found[prediction.id].verdict:
                    verdict = self.report.verdicts.get(prediction.id) if prediction.id in observed else None
                    found[prediction.id] = Predicted(prediction, rule, verdict)
        return list(found.values())

    def tally(self, outcome: str) -> int:
        return sum((each.verdict.outcome if each.verdict else "unobserved") == outcome for each in self.predictions)

    def exhibits(self) -> Iterator[Markup]:
        for entry in self.study.all(k.Observe):
            if entry.body.exhibit:
                yield render_exhibit(self.site.ledger.read_json(entry.body.exhibit, Exhibit))

    def files(self) -> Iterator[File]:
        site, name = self.site, self.name
        values = {"view": self, "study": self.study, "report": self.report, "kinds": k, "how": HOW}
        if protocol := self.protocol:
            grades = [entry.body for entry in self.grades]
            values |= {"agreement": agreement(grades), "same_company": same_company(protocol.models, grades)}
            values |= {"protocol": protocol}
            yield site.page(addresses.error_rates(name), f"{name}: error rates", "error-rates.md.j2", **values)
        yield from downloads(self)
        for score in self.scores:
            if items := score.items:
                pages = in_pages(items.listed, ITEMS_PER_PAGE)
                links = [items.page(number) for number in range(len(pages))]
                for number, rows in enumerate(pages):
                    paging = {"rows": rows, "pages": links, "number": number, "offset": number * ITEMS_PER_PAGE}
                    yield site.page(links[number], f"{name}: items", "items.md.j2", view=self, score=score, **paging)
            score.forget_items()
