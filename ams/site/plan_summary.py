"""What a list, or the head of a page, says of a study's plan."""

from datetime import UTC
from functools import cached_property

from ams.records import kinds as k
from ams.records.kinds.registrations import Cover
from ams.registry.verifying.documents import Document, document_of, overdue
from ams.registry.verifying.proof_archives import first_pair
from ams.registry.verifying.reports import StudyReport

AUTHORS_IN_A_LIST = 3


class PlanSummary:
    def __init__(self, report: StudyReport) -> None:
        self._report, self.study = report, report.study
        self.amended = len(self.study.rules) > 1
        self.overdue = overdue(self.study, report.at)
        self.sealed = self.study.rule.body.form == "sealed" and not self.study.revealed

    @cached_property
    def documents(self) -> list[Document | None]:
        """Each version of the plan, or None while it is sealed."""
        return [document_of(self._report.ledger, rule) for rule in self.study.rules]

    @cached_property
    def cover(self) -> Cover:
        """That of the latest version which can be read."""
        readable = [document.cover for document in self.documents if document]
        return readable[-1] if readable else Cover(self.study.rule.body.title, "")

    @property
    def byline(self) -> str:
        names = [author.name for author in self.cover.authors]
        return ", ".join(names[:AUTHORS_IN_A_LIST]) + (" and others" if names[AUTHORS_IN_A_LIST:] else "")

    @property
    def tone(self) -> str:
        claims = self._report.claims
        if self.study.all(k.RuledBody) and not claims.in_order.holds:
            return "bad"
        return "good" if claims.stamped.holds and not claims.cautions and not self.amended_since else "caution"

    @cached_property
    def amended_since(self) -> bool:
        """Whether the latest version is younger than the one that the claims are about."""
        return first_pair(self.study)[0].id != self.study.rule.id

    @property
    def verdict(self) -> str:
        """Whether the plan came first, and who says so."""
        (rule, result), claims = first_pair(self.study), self._report.claims
        number = self.study.rules.index(rule) + 1
        plan = f"version {number} of the plan" if self.amended else "the plan"
        outsider = f"{claims.stamped.rests_on[:1].upper()}{claims.stamped.rests_on[1:]}, an independent party,"
        if not result:
            said = f"The publisher's records date {plan} to {rule.time.astimezone(UTC):%Y-%m-%d}, and hold no result."
            if claims.stamped.holds:
                return f"{said} {outsider} has stamped it, so it cannot be changed unseen."
            return f"{said} Nobody independent confirms the date."
        if not claims.in_order.holds:
            return f"The publisher's own records do not put {plan} first."
        said = f"The publisher's records put {plan} first. Nobody independent confirms this."
        if claims.stamped.holds:
            said = f"{outsider} confirms that {plan} existed before any result was recorded."
        return said + " The plan was amended afterwards." * self.amended_since
