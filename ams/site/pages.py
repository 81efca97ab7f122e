"""Every generated file of a site, from a verified ledger."""

import json
from collections.abc import Iterator
from importlib.resources import files
from uuid import UUID

from ams.records.describe import describe
from ams.registry.storing.source import ENTRIES_PER_FILE
from ams.registry.storing.statements import readable_json
from ams.scoring.holes import MEANINGS
from ams.site import addresses
from ams.site.findings.fairness import fairness_page, fairness_parts
from ams.site.findings.pages import findings_page
from ams.site.front_page import front_page
from ams.site.integrity import build_record
from ams.site.plans import plan_files
from ams.site.rates.comparisons import comparisons
from ams.site.rates.error_rates import error_rates_files
from ams.site.rates.histories import histories
from ams.site.rates.measurement import Measurement
from ams.site.standard import standard_files
from ams.site.studies import StudyView
from ams.site.view import File, SiteView
from ams.tlog.merkle import Tree

THEME = ".theme"
HOME_TEMPLATE = addresses.folder(THEME, "home.html")
STUDIES_PER_PAGE, KEYS_PER_PAGE, CORRECTIONS_IN_FEED = 200, 20, 200


def site_files(site: SiteView) -> Iterator[File]:
    yield addresses.folder(THEME, "main.html"), site.render("theme.html.j2", scripts=_scripts()).encode()
    yield (
        build_record.ADDRESS,
        readable_json(build_record.BuildRecord.of(site.settings, site.at, site.ledger.checkpoint)),
    )
    yield from _assets()
    studies = [StudyView(site, name) for name in reversed(site.state.studies)]
    for study in studies:
        yield from plan_files(study)
        if study.predictions:
            yield findings_page(study)
    if fairness := fairness_parts(studies):
        yield fairness_page(fairness)

    measurements = [Measurement(study) for study in studies if study.protocol]
    auditors, compared = histories(measurements), comparisons(measurements)
    for auditor in auditors:
        for measurement in auditor.studies:
            yield from error_rates_files(measurement, auditor.address)
        yield from auditor.files()
    yield from (each.page() for each in compared if each.key)
    yield from site.paged("auditors", "Error rates", compared, KEYS_PER_PAGE, auditors=auditors)

    yield HOME_TEMPLATE, front_page(site, studies, compared, fairness)
    counts = {"without_result": sum(not view.study.results for view in studies), "total": len(studies)}
    yield from site.paged("preregistrations", "Preregistrations", studies, STUDIES_PER_PAGE, **counts)
    yield from standard_files(site)
    yield from site.paged("comments", "Comments", list(site.discussion.threads.values()), addresses.COMMENTS_PER_PAGE)
    yield site.page(addresses.page("terms"), "Words used on this site", "terms.md.j2", classes=MEANINGS)
    yield site.page(addresses.page("corrections"), "Corrections", "corrections.md.j2")
    yield addresses.folder("corrections", "feed.xml"), _feed(site)
    yield from site.paged("ledger", "Ledger", site.ledger.entries, addresses.LEDGER_ROWS, describe=describe)
    yield addresses.folder("ledger", "subtrees.json"), _subtrees(site)


def _scripts() -> list[str]:
    return [address for address, _ in _assets() if address.endswith(".js")]


def _assets() -> Iterator[File]:
    assets = sorted((files("ams.site") / "assets").iterdir(), key=lambda asset: asset.name)
    yield addresses.folder("site.css"), b"\n".join(each.read_bytes() for each in assets if each.name.endswith(".css"))
    yield from ((addresses.folder(each.name), each.read_bytes()) for each in assets if each.name.endswith(".js"))


def _feed(site: SiteView) -> bytes:
    latest = sorted(site.cases, key=lambda case: -case.entries[-1].index)[:CORRECTIONS_IN_FEED]
    updated = max(entry.time for entry in (site.state.opening, *(case.entries[-1] for case in latest)))
    root = site.url or "../../"
    return site.render("feed.xml.j2", root, cases=latest, updated=updated, urn=lambda id: UUID(id[:32]).urn).encode()


def _subtrees(site: SiteView) -> bytes:
    """The root of each file of entries. With one such file, they make the inclusion proof of any entry in it."""
    roots = []
    for start in range(0, site.size, ENTRIES_PER_FILE):
        tree = Tree()
        for entry in site.ledger.entries[start : start + ENTRIES_PER_FILE]:
            tree.append(bytes.fromhex(entry.id))
        roots.append(tree.root(len(tree)).hex())
    return json.dumps(roots).encode()
