"""The site in headless Chromium, served under the sub-path /site/."""

import os
import re
import shutil
import threading
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from ams.records import kinds as k
from ams.registry.comments import sign_comment
from ams.registry.home import file_hash
from ams.registry.registry import read_whole
from ams.registry.source import file_path
from ams.site.serve import preview_server
from tests.needs import need
from tests.site.publishing import SYNTAX
from tests.site.reading import pages

ERROR_RATES = "generated/studies/main/error-rates/index.html"
PLAN = "generated/studies/plan/preregistration/index.html"
BORDER = "box => getComputedStyle(box).borderTopColor"


@pytest.fixture(scope="module")
def browser():
    need(shutil.which("chromium") and find_spec("playwright"), "Chromium and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def visit(browser):
    """Yields a tab on a page of a site. No request may leave the site, and no script may fail or open a dialog."""

    @contextmanager
    def visiting(site, path="", **options):
        with preview_server(site.parent, 0) as server, browser.new_context(**options) as context:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            tab, trouble = context.new_page(), []
            tab.home = f"http://127.0.0.1:{server.server_port}/site/"
            context.route(
                lambda url: not url.startswith(tab.home), lambda route: (trouble.append(route), route.abort())
            )
            tab.on("pageerror", lambda error: trouble.append(error))
            tab.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
            try:
                tab.goto(tab.home + path)
                yield tab
            finally:
                server.shutdown()
            assert trouble == []

    return visiting


def outcome(box):
    box.locator("xpath=self::*[@data-state]").wait_for()
    return box.get_attribute("data-state"), box.locator(".ams-outcome").inner_text()


def follow(tab, link):
    """A click alone returns while the next page is still being parsed."""
    with tab.expect_navigation():
        link.click()


def press(tab):
    box = tab.locator(".ams-check").last
    box.get_by_role("button", name="Verify").click()
    return outcome(box)


@pytest.mark.parametrize("scripts", [True, False])
def test_from_the_front_page_to_an_item_a_correction_and_the_ledger(visit, site, scripts):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    with visit(site, java_script_enabled=scripts) as tab:
        follow(tab, tab.get_by_role("link", name="in the study main").first)
        expect(tab.get_by_role("button", name="Verify entry")).to_be_visible(visible=scripts)
        follow(tab, tab.get_by_role("link", name="10 of 15"))
        expect(tab.locator(":target")).to_contain_text("tolerance")
        follow(tab, tab.get_by_role("link", name="back to the error rates"))
        follow(tab, tab.get_by_role("link", name=re.compile(r"Correction \d")))
        expect(tab.locator(":target")).to_contain_text("c-0 has a real hole.")
        follow(tab, tab.locator(":target").get_by_role("link", name=re.compile(r"^entry\s\d+$")))
        expect(tab.locator(":target")).to_contain_text("correction")
        with tab.expect_navigation():
            tab.locator(".md-tabs").get_by_role("link", name="Standard").dispatch_event("click")
        follow(tab, tab.get_by_role("link", name="See the difference"))
        expect(tab.locator(".ams-diff ins")).to_have_text("2. Mix blindly, and say how.")
        expect(tab.locator(".ams-diff ins")).to_be_visible()


def test_the_button_verifies_and_says_what_it_did_not_check(visit, site):
    with visit(site, ERROR_RATES) as tab:
        state, said = press(tab)
        assert state == "good" and "inclusion proof leads" in said and "Each k of n" in said
        note = tab.locator(".ams-check").inner_text()
        assert "trusts the key that this site gives" in note and f"ams verify {tab.home}" in note


def test_the_button_turns_red_on_each_kind_of_tampering(visit, registry):
    site = registry / "site"
    plan = file_path(read_whole(site).state.study("plan").rule.body.document)
    with visit(site) as tab:
        for where, name, old, new, why in (
            (ERROR_RATES, "ledger/entries/000000", b'"k":25', b'"k":26', "does not match its signature"),
            (ERROR_RATES, "ledger/entries/000000", b"Three guesses", b"Three guessed", "inclusion proof does not"),
            (ERROR_RATES, "ledger/checkpoint", b"audits\n4", b"audits\n5", "checkpoint does not match"),
            (ERROR_RATES, ERROR_RATES, b">11 of 17<", b">17 of 17<", "shows 17 of 17 where the entry says 11 of 17"),
            (ERROR_RATES, ERROR_RATES, b'data-id="', b'data-id="0', "not the one that this page was built from"),
            (PLAN, f"ledger/{plan}", b"count", b"guess", "not the one that the entry names"),
        ):
            original = (site / name).read_bytes()
            assert old in original
            (site / name).write_bytes(original.replace(old, new))
            tab.goto(tab.home + where)
            state, said = press(tab)
            assert state == "bad" and why in said
            (site / name).write_bytes(original)
        red, green, _ = map(int, re.findall(r"\d+", tab.locator(".ams-check").last.evaluate(BORDER)))
        assert red > 3 * green


def test_a_dropped_file_is_compared_with_the_registered_one(visit, site):
    with visit(site, PLAN) as tab:
        box = tab.locator(".ams-check").last
        box.locator("input[type=file]").set_input_files({"name": "a", "mimeType": "", "buffer": b"We will count."})
        assert outcome(box)[0] == "good"
        dropped = tab.evaluate_handle(
            "() => { const t = new DataTransfer(); t.items.add(new File(['No'], 'b')); return t }"
        )
        box.dispatch_event("drop", {"dataTransfer": dropped})
        state, said = outcome(box)
        assert state == "bad" and file_hash(b"No") in said


def test_any_entry_of_a_ledger_of_several_files_verifies(visit, lab, built):
    with lab.open() as registry, registry.batch() as batch:
        grant = k.Grant(str(registry.keyring.add("other").public), "runner")
        for _ in range(520):
            batch.add(grant)
    lab.do(sign_comment, "standard", "N", "Last")
    with visit(built(lab), "generated/ledger/index.html") as tab:
        for index, state in (0, "good"), (255, "good"), (256, "good"), (500, "unknown"):
            tab.get_by_label("Entry", exact=True).fill(str(index))
            assert press(tab)[0] == state
        follow(tab, tab.locator(".ams-pager").first.get_by_role("link", name="2"))
        assert "Entry 521 bears" in press(tab)[1]


def test_from_disk_the_button_claims_nothing(browser, site):
    with browser.new_context() as context:
        (tab := context.new_page()).goto((site / ERROR_RATES).as_uri())
        state, said = press(tab)
        assert state == "unknown" and "ams site serve" in said


def test_hostile_text_runs_nothing_and_fits_a_phone(visit, hostile_site):
    with visit(hostile_site, viewport={"width": 375, "height": 700}) as tab:
        for name in pages(hostile_site):
            tab.goto(tab.home + name)
            assert SYNTAX in tab.locator("body").inner_text() and SYNTAX not in tab.title(), name
            assert tab.evaluate("document.documentElement.scrollWidth") <= 375, name


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_axe_finds_nothing_serious(visit, site, scheme, width):
    need(os.environ.get("AMS_AXE"), "axe-core (set AMS_AXE to the path of axe.min.js)")
    axe, found = Path(os.environ["AMS_AXE"]).read_text(), []
    with visit(site, color_scheme=scheme, viewport={"width": width, "height": 800}, reduced_motion="reduce") as tab:
        for name in pages(site):
            if re.search(r"/(idle|index~md|1\.0)/|/(sealed|graded)/prereg", name):
                continue  # These have nothing that another page lacks.
            tab.goto(tab.home + name)
            tab.evaluate(axe)
            tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            for violation in tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]:
                if violation["impact"] in ("serious", "critical"):
                    found.append((name, violation["id"], violation["nodes"][0]["html"]))
    assert found == []
