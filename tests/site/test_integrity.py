"""`ams verify` of a built site: every page, badge and download must be what the ledger gives."""

import json
import re
import shutil

import msgspec
import pytest

from ams.errors import CheckFailedError
from ams.registry.verifying.verify import verify
from ams.site.integrity.build_record import ADDRESS, BuildRecord
from ams.site.integrity.check import check_site, compare_files, expected_files
from ams.site.integrity.digest import claimed_digest, digest_of
from ams.tlog.trust import Trust
from tests.lab import write
from tests.servers import serving_folder
from tests.site.reading import one_of_each_kind

PAGE = "generated/studies/main/error-rates/index.html"


@pytest.fixture
def copy(site, tmp_path):
    return shutil.copytree(site, tmp_path / "site")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_a_site_as_built_passes_by_folder_and_by_url(site, ams):
    assert check_site(verify(site, Trust({}, {}))).compared > 50
    with serving_folder(site) as url:
        assert ams("verify", url, "--json").json["site"]["files_compared"] > 50


def test_a_registrys_own_site_is_checked_unless_the_ledger_has_moved_on(lab, built):
    assert check_site(lab.verify()).not_checked[0].startswith("any page, since there is no site")
    site = built(lab)
    assert check_site(lab.verify()).compared > 5
    edit(site / "index.html", "nothing yet", "9 studies")
    with pytest.raises(CheckFailedError, match=r"holds 9 studies.*where the ledger gives.*holds nothing yet"):
        check_site(lab.verify())
    lab.freeze()
    assert "another state of the ledger" in check_site(lab.verify()).not_checked[0]


def edits(html):
    """The page with one number, or one piece of text, changed: each in turn."""
    start, end = html.index('<div class="ams-page"'), html.index("</section>", html.index("ams-check"))
    for text in re.finditer(r"(?<=>)[^<]*\w[^<]*", html[start:end]):
        pieces = [found for found in re.finditer(r"&#?\w+;|\d+|^\s*[A-Za-z]", text[0]) if found[0][0] != "&"]
        for at in (start + text.start() + found.end() - 1 for found in pieces[:8]):
            yield f"{html[:at]}{'7' if html[at] != '7' else '8'}{html[at + 1 :]}"


@pytest.mark.parametrize("step", [23, pytest.param(1, marks=pytest.mark.slow)])
def test_every_changed_number_and_text_fails(copy, step):
    verified, tried = verify(copy), 0
    record = msgspec.json.decode((copy / ADDRESS).read_bytes(), type=BuildRecord)
    expected = expected_files(verified, record, ADDRESS)
    for name in one_of_each_kind(copy):
        for changed in list(edits((copy / name).read_text("utf-8")))[::step]:
            write(copy / name, changed)
            with pytest.raises(CheckFailedError, match="has been changed"):
                compare_files(copy, {name: expected[name]}, record)
            tried += 1
    assert tried > 4000 / step


def test_a_changed_figure_exits_1_even_with_a_digest_to_match(copy, ams):
    edit(copy / PAGE, "67.6%", "97.6%")
    html = (copy / PAGE).read_text("utf-8")
    edit(copy / PAGE, claimed_digest(html), digest_of(html))
    assert PAGE in ams("verify", copy, code=1).stderr


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("generated/studies/main/badge.svg", "24 of 36", "34 of 36"),
        ("generated/history/probe/badge.svg", "self-scored", "independent"),
        ("generated/studies/main/results.csv", ",24,36,", ",34,36,"),
        ("generated/studies/main/results.json", '"k": 24', '"k": 34'),
        ("generated/corrections/feed.xml", "open and late", "fixed"),
        ("generated/check.js", "digest === ", "digest !== "),
        (PAGE, '<circle cx="', '<circle cx="1'),
        (PAGE, '<p class="ams-callout">', '<p hidden class="ams-callout">'),
        (PAGE, 'data-contact="', 'data-contact="x'),
        (PAGE, 'class="ams-page"', 'class="another"'),
    ],
)
def test_a_changed_badge_download_or_plot_fails(copy, name, old, new):
    edit(copy / name, old, new)
    with pytest.raises(CheckFailedError, match=name):
        check_site(verify(copy))


def test_a_missing_page_fails(copy):
    (copy / PAGE).unlink()
    with pytest.raises(CheckFailedError, match="it is missing"):
        check_site(verify(copy))


def test_a_publishers_own_theme_and_pages_are_not_tampering(copy):
    edit(copy / PAGE, "<footer", "<p>Our 3 sponsors</p><footer")
    write(copy / "index.html", "<h1>Welcome</h1>"), write(copy / "about.html", "Us")
    assert "the front page, which is the publisher's own" in check_site(verify(copy)).not_checked


def test_another_versions_pages_are_not_tampering_and_are_held_to_their_digests(copy):
    record = json.loads((copy / ADDRESS).read_text())
    write(copy / ADDRESS, json.dumps(record | {"generator": "ams 9.0"}))
    write(copy / "generated/studies/main/badge.svg", "<svg/>")
    checked = check_site(verify(copy))
    assert not checked.compared and "since ams 9.0 built them" in checked.not_checked[0]
    edit(copy / PAGE, "67.6%", "97.6%")
    with pytest.raises(CheckFailedError, match=PAGE):
        check_site(verify(copy))
