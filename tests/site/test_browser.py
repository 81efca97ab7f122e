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
from ams.registry.recording.comments import sign_comment
from ams.registry.recording.registry import read_whole
from ams.registry.storing.home import file_hash
from ams.registry.storing.source import file_path
from ams.site.serve import preview_server
from tests.needs import need
from tests.site.publishing import SYNTAX
from tests.site.reading import one_of_each_kind, pages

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
    box = tab.locator(".ams-check")
    box.get_by_role("button", name="Verify this page").click()
    return outcome(box)


def drop(tab, files=(), text=""):
    transfer = tab.evaluate_handle(
        """([files, text]) => {
          const transfer = new DataTransfer();
          files.forEach(([name, content]) => transfer.items.add(new File([content], name)));
          if (text) transfer.setData("text/plain", text);
          return transfer;
        }""",
        [list(files), text],
    )
    tab.locator(".ams-check").dispatch_event("drop", {"dataTransfer": transfer})
    return outcome(tab.locator(".ams-check"))


def choose(tab, name, content):
    tab.locator(".ams-check input[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})
    return outcome(tab.locator(".ams-check"))


@pytest.mark.parametrize("scripts", [True, False])
def test_from_the_front_page_to_an_item_a_correction_and_the_ledger(visit, site, scripts):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    with visit(site, java_script_enabled=scripts) as tab:
        follow(tab, tab.get_by_role("link", name="probe 1.0").first)
        expect(tab.get_by_role("button", name="Verify this page")).to_be_visible(visible=scripts)
        follow(tab, tab.get_by_role("link", name="10 of 15").first)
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


def test_a_reader_chooses_an_auditor_and_sees_what_it_missed(visit, attested_site):
    with visit(attested_site, viewport={"width": 1280, "height": 800}) as tab:
        rows = [" ".join(text.split()) for text in tab.locator(".ams-compare").first.locator("tbody").all_inner_texts()]
        assert [row.split()[0] for row in rows] == ["cat", "dog", "flag-nothing"]
        assert "1 of 2" in rows[0] and "by item" in rows[1] and "baseline" in rows[2] and "Tier I declared" in rows[0]
        assert tab.locator(".ams-scatter circle").count() == 3
        follow(tab, tab.get_by_role("link", name="Compare them by class and in pairs"))
        assert "-50.0" in tab.locator("#pairs ~ details").inner_text()
        follow(tab, tab.get_by_role("link", name="cat 1").first)
        miss = tab.locator("#misses ~ ul > li").first
        assert miss.bounding_box()["y"] < 800
        for label, shown in (
            ("The task", "Add 2"),
            ("The grader", "print(1)"),
            ("The proof", "5"),
            ("What the auditor", "clean"),
        ):
            miss.get_by_text(label).first.click()
            assert shown in miss.locator("details[open]").last.locator(".ams-raw").inner_text()
        assert press(tab)[0] == "good"


def test_a_reader_learns_who_says_that_the_plan_came_first(visit, attested_site, site):
    with visit(attested_site) as tab:
        follow(tab, tab.get_by_role("link", name="cat 1").first)
        follow(tab, tab.get_by_role("link", name="did the plan come first?"))
        text = tab.locator(".ams-page").text_content()
        assert "the authority loopback" in text and "the beacon loopback" in text and "a witness cosigned" in text
    with visit(site, PLAN) as tab:
        assert tab.get_by_text("Nobody independent confirms this").first.bounding_box()["y"] < 720


def test_a_reader_finds_the_fairness_finding_a_fail_and_a_late_fix(visit, attested_site):
    with visit(attested_site) as tab:
        follow(tab, tab.get_by_role("link", name="The fairness study"))
        assert tab.locator("h1").inner_text() == "A blank screen can beat a right answer"
        frame = tab.locator(".ams-frames svg").first
        assert frame.bounding_box()["width"] / int(frame.get_attribute("viewBox").split()[2]) > 15
        follow(tab, tab.get_by_role("link", name="grader", exact=True))
        assert tab.locator(":target").inner_text() == "Grader"
        tab.goto(tab.home + "generated/studies/g/error-rates/index.html")
        row = tab.get_by_role("row", name="vault").inner_text()
        assert "FAIL" in row and "The withdrawal can be re-entered." in row
        tab.goto(tab.home + "generated/corrections/index.html")
        assert tab.locator(".ams-tag.bad").inner_text() == "fixed late"


def test_a_phone_keeps_its_screen_and_its_headings(visit, site):
    with visit(site, ERROR_RATES, viewport={"width": 375, "height": 700}) as tab:
        assert tab.locator(".ams-notices").bounding_box()["height"] < 70
        label = tab.locator(".ams-plot td").first.evaluate("cell => getComputedStyle(cell, '::before').content")
        assert "Found" in label


def test_every_page_as_built_is_undamaged_and_asks_for_nothing_that_is_missing(visit, site, attested_site):
    for each in site, attested_site:
        with visit(each) as tab:
            missing = []
            tab.on("response", lambda response, missing=missing: response.status < 400 or missing.append(response.url))
            for name in one_of_each_kind(each):
                tab.goto(tab.home + name)
                state, said = press(tab)
                assert state == "good" and "Not checked: that the numbers follow" in said, (name, said)
            assert not missing
            assert f"ams verify {tab.home}" in tab.locator(".ams-check").inner_text()


# Changes each number and each piece of text in turn, presses the button, and lists what stayed unnoticed.
EDIT_EVERYTHING = """async (step) => {
  const box = document.querySelector(".ams-check"), edits = [], unnoticed = [];
  const walker = document.createTreeWalker(document.querySelector(".ams-page"), NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    if (node.parentElement.closest("[data-live]")) continue;
    for (const found of [...node.data.matchAll(/\\d+|^\\s*[A-Za-z]/g)].slice(0, 8))
      edits.push([node, found.index + found[0].length - 1]);
  }
  const tried = edits.filter((_, at) => at % step === 0);
  for (const [node, at] of tried) {
    const was = node.data;
    node.replaceData(at, 1, was[at] === "7" ? "8" : "7");
    box.querySelector("button").click();
    await new Promise((done) => {
      const watcher = new MutationObserver(() => box.dataset.state && done(watcher.disconnect()));
      watcher.observe(box, { attributes: true });
    });
    if (box.dataset.state !== "bad") unnoticed.push(was);
    node.data = was;
  }
  return [tried.length, unnoticed];
}"""


@pytest.mark.parametrize("step", [97, pytest.param(1, marks=pytest.mark.slow)])
def test_every_changed_number_and_text_turns_the_check_red(visit, site, attested_site, step):
    extra = [name for name in pages(attested_site) if re.search(r"/(fairness|keys|five-roms/findings)/", name)]
    for each, names in (site, one_of_each_kind(site)), (attested_site, extra):
        with visit(each) as tab:
            for name in names:
                tab.goto(tab.home + name)
                tried, unnoticed = tab.evaluate(EDIT_EVERYTHING, step)
                assert tried and not unnoticed, name


def test_damage_behind_a_page_turns_the_check_red(visit, registry):
    site = registry / "site"
    plan = file_path(read_whole(site).state.study("plan").rule.body.document)
    with visit(site) as tab:
        for where, name, old, new, why in (
            (ERROR_RATES, "ledger/entries/000000", b'"k":25', b'"k":26', "does not match its signature"),
            (ERROR_RATES, "ledger/entries/000000", b"Three guesses", b"Three guessed", "not those that the publisher"),
            (ERROR_RATES, "ledger/checkpoint", b"audits\n4", b"audits\n3", "checkpoint does not match"),
            (ERROR_RATES, "generated/studies/main/results.csv", b",24,36,", b",34,36,", "main-results.csv is damaged"),
            (ERROR_RATES, ERROR_RATES, b">11 of 17<", b">17 of 17<", "not as it was built"),
            (ERROR_RATES, ERROR_RATES, b'<circle cx="', b'<circle cx="1', "not as it was built"),
            (PLAN, f"ledger/{plan}", b"count", b"guess", "is damaged or has been changed"),
        ):
            original = (site / name).read_bytes()
            assert old in original
            (site / name).write_bytes(original.replace(old, new))
            tab.goto(tab.home + where)
            state, said = press(tab)
            assert state == "bad" and why in said and "Tell the publisher" in said
            (site / name).write_bytes(original)
        red, green, _ = map(int, re.findall(r"\d+", tab.locator(".ams-check").evaluate(BORDER)))
        assert red > 3 * green


def test_a_copy_is_named_and_matched_against_the_whole_study(visit, site):
    with visit(site, PLAN) as tab:
        state, said = choose(tab, "mine.html", b"We will count.")
        assert state == "good" and "mine.html is plan.html, the registered plan" in said
        state, said = drop(tab, [("a", "We counted."), ("b", "No")])
        assert state == "bad" and "a is result.svg, the result" in said and "b is none of this study's" in said
        assert file_hash(b"No") in said


def test_nothing_but_a_genuine_copy_turns_a_red_verdict_green(visit, site):
    with visit(site, PLAN) as tab:
        assert choose(tab, "plan.html", b"We will count.")[0] == "good"
        assert choose(tab, "plan.html", b"We will guess.")[0] == "bad"
        assert press(tab)[0] == "bad"
        tab.locator(".ams-check input[type=file]").set_input_files([])
        assert press(tab)[0] == drop(tab, text="We will count.")[0] == "bad"
        assert choose(tab, "plan.html", b"We will count.")[0] == "good"


def test_each_page_of_a_ledger_of_several_files_verifies(visit, lab, built):
    with lab.open() as registry, registry.batch() as batch:
        grant = k.Grant(str(registry.keyring.add("other").public), "runner")
        for _ in range(520):
            batch.add(grant)
    lab.do(sign_comment, "standard", "N", "Last")
    with visit(built(lab), "generated/ledger/index.html") as tab:
        assert "The 501 entries that it cites" in press(tab)[1]
        follow(tab, tab.locator(".ams-pager").first.get_by_role("link", name="2"))
        assert "The 23 entries that it cites" in press(tab)[1]


def test_from_disk_the_button_claims_nothing(browser, site):
    with browser.new_context() as context:
        (tab := context.new_page()).goto((site / ERROR_RATES).as_uri())
        state, said = press(tab)
        assert state == "unknown" and "ams site serve" in said


def test_hostile_text_runs_nothing_and_fits_a_phone(visit, hostile_site):
    with visit(hostile_site, viewport={"width": 375, "height": 700}) as tab:
        for name in pages(hostile_site):
            tab.goto(tab.home + name)
            assert SYNTAX in tab.locator("body").text_content() and SYNTAX not in tab.title(), name
            assert tab.evaluate("document.documentElement.scrollWidth") <= 375, name


@pytest.mark.slow
@pytest.mark.parametrize("which", ["site", "attested_site"])
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_axe_finds_nothing_serious(visit, request, which, scheme, width):
    need(os.environ.get("AMS_AXE"), "axe-core (set AMS_AXE to the path of axe.min.js)")
    site, axe, found = request.getfixturevalue(which), Path(os.environ["AMS_AXE"]).read_text(), []
    with visit(site, color_scheme=scheme, viewport={"width": width, "height": 800}, reduced_motion="reduce") as tab:
        for name in one_of_each_kind(site):
            tab.goto(tab.home + name)
            tab.evaluate(axe)
            tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            for violation in tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]:
                if violation["impact"] in ("serious", "critical"):
                    found.append((name, violation["id"], violation["nodes"][0]["html"]))
    assert found == []
