"""The front page, which leads with what the registry holds."""

from collections.abc import Sequence

from markupsafe import Markup

from ams.scoring.display import counted, listing
from ams.site.findings.fairness import Part
from ams.site.rates.comparisons import Comparison
from ams.site.studies import StudyView
from ams.site.view import SiteView

KEYS_SHOWN, PLANS_SHOWN = 3, 8


def front_page(
    site: SiteView, studies: Sequence[StudyView], compared: Sequence[Comparison], fairness: Sequence[Part]
) -> bytes:
    """The theme's template for docs/index.md."""
    plans = [study for study in studies if not study.protocol]
    measured = len(studies) - len(plans)
    holdings = [f"{counted(measured, 'study', 'studies')} of auditors' error rates"] * bool(measured)
    holdings += [counted(len(plans), "preregistered plan")] * bool(plans)
    values: dict[str, object] = {
        "holdings": listing(holdings) or "nothing yet",
        # The key on which most auditors were measured is the one that helps a reader choose.
        "compared": sorted(compared, key=lambda each: -sum(not of.is_baseline for of in each.scored))[:KEYS_SHOWN],
        "measured": measured,
        "fairness": fairness[0] if fairness else None,
        "plans": plans[:PLANS_SHOWN],
        "registered": len(studies),
        "without_result": sum(not study.study.results for study in studies),
        "comments": len(site.discussion.threads),
    }
    return site.render("front.html.j2", content=Markup(site.checked("home.html.j2", "", None, values))).encode()
