import csv
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown import Markdown
from mkdocs.utils.meta import get_data

from ams.site.environment import environment
from ams.site.page_source import html_in, page_source
from ams.site.rates.downloads import spreadsheet
from tests.site.publishing import MARKER, SYNTAX
from tests.site.reading import Page, page, pages

PIECES = [
    *("<script>alert(1)</script>", "</div>\n\n# Heading", "[a](javascript:alert(1))", "![a](https://example.org/a)"),
    *("\n\n[a]: javascript:b\n\n", "{: onclick=a }", '\n--8<-- "/etc/hostname"\n', "{{ 7*7 }}", "{% raw %}", "{# a #}"),
    *("&lt;", "&#60;", "<!--", "```\n", "\n\n    code", "\t", "**a**", "\n---\ntitle: a\n---\n", "\\", '"', "'", "é漢"),
    *("<https://example.org>", "|a|b|\n|-|-|", " markdown=1 ", ":smile:", "1. a", "%", "wzxhzdk:0"),
]
EXTENSIONS = ["attr_list", "fenced_code", "md_in_html", "tables", "toc", "pymdownx.snippets", "pymdownx.magiclink"]


def through_markdown(text):
    source = environment().from_string('<div title="{{ text }}">{{ text }}</div>').render(text=text)
    return Page(Markdown(extensions=EXTENSIONS).convert(source))


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_mix_of_syntax_shows_as_typed(text):
    shown = through_markdown(text)
    assert (shown.exact, shown.tags) == (text, [("div", "title")])


@pytest.mark.parametrize("code", [0, 2, 0x1B, 0x85, 0x202E, 0x2066, 0xFFFF])
def test_a_control_or_direction_mark_is_spelled_out(code):
    assert through_markdown(f"a{chr(code)}b").exact == f"a\\u{code:04x}b"


def test_syntax_in_every_field_adds_no_markup_to_any_page(site, hostile_site):
    plain, hostile = pages(site), pages(hostile_site)
    for (name, each), twin in zip(hostile.items(), plain.values(), strict=True):
        assert each.tags == twin.tags, name
        whole, cut_short = (
            each.exact.count(MARKER + SYNTAX),
            sum(map(each.text.count, ("of which this is the start", "…", MARKER + "\\textless"))),
        )
        assert 0 < whole <= each.exact.count(MARKER) <= whole + cut_short, name
    assert page(hostile_site, "studies", "main", "error-rates").exact.count(SYNTAX) > 20


def test_the_feed_and_the_badge_hold_text_only(hostile_site):
    for name, tags in ("corrections/feed.xml", 11), ("studies/main/badge.svg", 4):
        root = ElementTree.parse(hostile_site / "generated" / name).getroot()
        assert SYNTAX in "".join(root.itertext())
        assert len({element.tag for element in root.iter()}) == tags


def test_no_stored_file_has_a_name_that_a_browser_would_run(site):
    assert {path.suffix for path in (site / "ledger").rglob("*")} == {""}
    html = (site / "generated/studies/plan/preregistration/index.html").read_text()
    assert 'download="plan-plan.html.txt"' in html and 'download="plan-result-result.svg.txt"' in html


def test_a_spreadsheet_runs_no_formula():
    (row,) = csv.reader([spreadsheet([["=1+1", "\t@a", "+b", "-c", "d", -1]]).decode("utf-8-sig")])
    assert row == ["'=1+1", "'\t@a", "'+b", "'-c", "d", "-1"]


@given(st.text(st.characters(exclude_categories=["Cs"])) | st.sampled_from([*PIECES, "\x85\u2028\ufeff\x7f"]))
def test_any_page_passes_through_its_front_matter_unchanged(html):
    source = page_source("t", "", html).decode()
    assert get_data(source)[1]["generated"] == html_in(source) == html
