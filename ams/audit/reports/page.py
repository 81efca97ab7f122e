"""An audit as one HTML file that needs nothing else, to share."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ams import __version__
from ams.audit.findings import Audit
from ams.audit.reports import text


def as_html(audit: Audit, changes: Sequence[str] = ()) -> bytes:
    source = Path(__file__).with_name("page.html.j2").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(source)
    reports = sorted(audit.reports, key=lambda report: (not report.findings, not report.leads))
    return template.render(audit=audit, reports=reports, changes=changes, text=text, version=__version__).encode(
        errors="replace"
    )
