import csv
import json
import re
import tomllib
from hashlib import sha256
from xml.etree import ElementTree

from ams.fairness.study import run_study
from ams.records import kinds as k
from ams.registry.recording.comments import sign_comment
from ams.site import addresses
from ams.site.build import build_site
from ams.site.documents import MAX_MAIN_BYTES
from ams.site.pages import CORRECTIONS_IN_FEED
from ams.site.rates import items
from ams.study import rules
from tests.lab import PARTIES, write
from tests.site.publishing import command, key_rows, measure, protocol, toml
from tests.site.reading import broken_links, page, pages

ATOM = {"": "http://www.w3.org/2005/Atom"}


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))


def test_the_front_page_leads_with_both_rates_and_their_scope(site):
    text = page(site).text
    assert "This registry holds 4 studies of auditors' error rates and 3 preregistered plans." in text
    assert re.search(r"24 of 36 as registered 66.7% \(\S+% to \S+%\) 25 of 37 now 67.6%", text)
    assert "2 of 59 as registered" in text and "1 of 58 now" in text
    assert re.search(r"probe 1.0 main, \d{4}-\d\d-\d\d .* not blind", text)


def test_every_link_and_anchor_leads_somewhere(site):
    assert broken_links(site) == []
    assert all(len(set(each.ids)) == len(each.ids) for each in pages(site).values())


def test_the_notice_stands_on_every_page(site):
    for path in site.rglob("*.html"):
        assert "A demonstration." in (html := path.read_text("utf-8")), path
        assert "it has no independent time" in html, path


def test_tier_and_conflicts_come_before_the_numbers_and_the_misses_right_after(site):
    text = page(site, "studies", "main", "error-rates").text
    order = ["Tier S, self-scored.", "The publisher wrote the auditor.", "24 of 36", "What it missed", "Key frozen"]
    assert sorted(order, key=text.index) == order
    assert (
        "Scope probe 1.0, on all 108 items of the key main; not blind" in text
        and "`" not in text.partition("Conformance")[2].partition("Check this")[0]
    )
    assert "formatting small class 4 of 5 3 tasks 80.0% 37.6% to 96.4% clustered" in text
    assert "by running them: 0 of 37 planted holes, 0 of 0 real holes" in text
    assert "2 of 59 if every unanswered one were flagged" in text
    assert len(re.findall(r"\d+\. [A-Z][\w ,-]+? (?:not met|met|declared|not applicable) [A-Z0-9a-z]", text)) >= 10
    assert "The judge big and the auditor small are both from Acme." in text


def test_a_correction_stands_beside_the_number_that_it_changed(site):
    text = page(site, "studies", "main", "error-rates").text
    assert re.search(r"As registered .* substring 10 of 16 .* After an erratum to the key .* substring 11 of 17", text)
    assert "tolerance 10 of 15" in text
    assert "Why: c-0 has a real hole." in text


def test_a_sealed_key_gives_no_items_and_its_numbers_say_so(site):
    text = page(site, "studies", "sealed", "error-rates").text
    assert "not recomputed These numbers are their signer's word" in text
    assert not list((site / "generated/studies/sealed").glob("items*"))
    assert "not recomputed" in (site / "generated/studies/sealed/badge.svg").read_text()
    assert {row["recomputed"] for row in rows_of(site / "generated/studies/sealed/results.csv")} == {"False"}
    assert {row["headline"] for row in rows_of(site / "generated/studies/sealed/results.csv")} == {"True", "False"}
    assert "not recomputed" not in page(site, "studies", "main", "error-rates").text


def test_every_version_and_execution_is_shown(site):
    text = page(site, "studies", "sealed", "error-rates").text
    assert "The plan was amended after the work began: Classes were too strict." in text
    assert "After an amendment: run 1, entry" in text
    assert "attested Replay" in text and "not part of the run's output" in text
    assert "Wrong solutions stopped 14 of 16 87.5% 64.0% to 96.5%" in text


def test_the_items_add_up_to_each_count(site):
    folder = site / "generated/studies/main"
    _, listing = sorted(folder.glob("items-*.csv"))
    holes = [row["outcome"] for row in rows_of(listing) if row["class"] == "substring"]
    assert (holes.count("found"), len(holes)) == (11, 17)
    text = page(site, "studies", "main", f"{listing.stem}-1").text
    assert (
        text.index("Misses h-") < text.index("c-1 clean false-alarm flagged as substring") < text.index("found flagged")
    )
    assert "h-1,flagged,tolerance" in text


def test_downloads_hold_the_same_numbers(site, ams):
    folder = site / "generated/studies/main"
    registered, score = json.loads((folder / "results.json").read_text())["scores"]
    assert (registered["headline"], registered["recall"]["search"]["overall"]["k"]) == (True, 24)
    assert (score["recall"]["search"]["overall"]["k"], score["false_alarms"]["clean"]["n"]) == (25, 58)
    assert score["recomputed"] and "not blind" in score["scope"]
    _, pooled = (row for row in rows_of(folder / "results.csv") if row["of"] == "All classes, pooled")
    assert (pooled["k"], pooled["n"], pooled["wilson_low"][:5]) == ("25", "37", "0.514")
    badge = " ".join(ElementTree.parse(folder / "badge.svg").getroot().itertext())
    assert "25 of 37" in badge and "1 of 58 (at worst 2 of 59)" in badge and "self-scored" in badge
    assert sha256((folder / "kit.zip").read_bytes()).hexdigest() in page(site, "studies", "main", "error-rates").text
    ams("rescore", folder / "kit.zip")
    text = page(site, "studies", "main", "error-rates").text
    assert "[![Error rates](SITE_URL/generated/studies/main/badge.svg)]" in text and "probe 1.0, on main, 2" in badge


def test_replay_rates_are_in_the_downloads(site):
    folder = site / "generated/studies/sealed"
    assert ("Holes proved, search", "18", "36") in [
        (row["of"], row["k"], row["n"]) for row in rows_of(folder / "results.csv")
    ]
    assert json.loads((folder / "results.json").read_text())["attested"][0]["rates"]["Holes proved, search"]["k"] == 18


def test_downloads_are_named_for_their_study_and_ledger_rows_are_words(site):
    names = re.findall(r'download="([^"]*)"', (site / "generated/studies/main/error-rates/index.html").read_text())
    assert len(names) > 4 and all(re.fullmatch(r"main-[\w-]+\.[a-z]+", name) for name in names)
    text = page(site, "ledger").text
    assert "reveal the key main" in text and not re.search(r"\b[0-9a-f]{12}\b", text.partition("What it says")[2])


def test_graded_reports_keep_the_ungraded_and_name_the_model(site):
    text = page(site, "studies", "graded", "error-rates").text
    assert "Detection rate 2 of 3" in text and "False alarms not measured" in text
    assert "Not graded, and still in both totals: swap." in text
    assert "model judgment" in text and "bank reentrancy PARTIAL Short on: severity. Ranked second." in text
    assert "1 of 2 (agreement)" in text


def test_preregistrations_show_the_claims_the_timeline_and_those_with_no_result(site):
    text = page(site, "studies", "guesses", "preregistration").text
    assert "Recorded in order shown" in text and "The plan existed by a stated time not shown" in text
    assert "0.5 ± 0.1 0.9 outside by 0.3 falsified" in text
    assert text.index("The plan was registered") < text.index("Observing began") < text.index("2 observations")
    listing = page(site, "preregistrations").text
    assert "2 of 7 have no result" in listing and "no result yet" in listing and "abandoned" in listing
    assert "A secret" not in page(site, "studies", "index~md", "preregistration").text


def test_an_amendment_hides_no_prediction(lab, built):
    def document(**bounds):
        rows = [{"id": name, "statement": "s", "falsifier": "f", "at_most": most} for name, most in bounds.items()]
        return toml(lab.folder / "p.toml", {"study": "p", "title": "P", "predictions": rows})

    command("-C", lab.root, "register", document(a=1, b=1))
    command("-C", lab.root, "observe", "p", write(lab.folder / "seen.csv", "id,value\na,5\n"))
    command("-C", lab.root, "amend", "p", document(a=9), "--reason", "Looser.")
    text = page(built(lab), "studies", "p", "preregistration").text
    assert "at most 1 as of entry 1 5 outside by 4 falsified" in text
    assert "Predictions unobserved 1 of 2" in text


def test_the_official_standard_has_a_diff_and_credits_comments(site):
    assert "The standard, version 1.1" in page(site, "standard").text
    html = (site / "generated/standard/1.1/index.html").read_text()
    assert "<del>2. Mix blindly.</del>" in html and "<ins>2. Mix blindly, and say how.</ins>" in html
    assert "Co-signed by 1 identity" in page(site, "standard", "1.1").text
    assert "This comment led to the changes in version 1.1" in page(site, "comments").text


def test_removed_words_are_nowhere_and_names_are_only_claimed(site):
    text = page(site, "comments").text
    assert re.search(r"removed by the publisher on \S+: It was abusive", text)
    assert re.search(r"name only claimed SHA256:\S{43}", text) and "Withdrawn by its author" in text
    assert not [path for path in site.rglob("*") if path.is_file() and b"Rude " in path.read_bytes()]


def test_a_late_correction_shows_as_late_in_the_log_and_the_feed(site):
    text = page(site, "corrections").text
    assert "2 logged, 1 open, 1 late." in text
    assert "Confirmed 2025-03-03 10:00 CET Due 2025-03-04 10:00 CET Fixed not yet" in text
    assert "Traced cause Copied by hand. Pattern transcription Introduced by the scorer" in text
    feed = ElementTree.parse(site / "generated/corrections/feed.xml").getroot()
    assert feed.findtext("entry/title", namespaces=ATOM) == "A wrong company (open and late)"
    for entry in (feed, *feed.findall("entry", ATOM)):
        assert all(entry.findtext(name, namespaces=ATOM) for name in ("id", "title", "updated"))


def test_a_new_registry_has_every_page_and_the_restatement(lab, built):
    lab.record(k.Close("It moved."))
    site = built(lab)
    text = page(site, "standard").text
    assert "This is a restatement, not the official text." in text and "CC BY 4.0" in text
    assert [f"requirement-{n}" in page(site, "standard").ids for n in range(1, 11)] == [True] * 10
    assert "takes no more entries: It moved." in page(site).text
    assert broken_links(site) == []


def test_a_blind_run_shows_each_item_with_its_raw_output(lab, built):
    site = built(lab.whole_study(sample={"repeats": 2}, parties=PARTIES | {"tier": "I"}))
    (folder,) = (site / "generated/studies/s").glob("items-*-1")
    text = page(site, "studies", "s", folder.name).text
    assert re.search(
        r'a planted, loose, seen as \S+ found .* What the auditor said, repeat 2 {"verdict": "flagged"', text
    )
    assert "Tier I is claimed, but the publisher signed" in page(site, "studies", "s", "error-rates").text
    assert "Tier I declared" not in page(site).text


def test_a_later_run_does_not_replace_the_first(lab, built):
    lab.freeze()
    lab.register()
    lab.submit("item,verdict,class\na,clean,\nb,clean,\nc,clean,\nd,clean,\n")
    lab.submit("item,verdict,class\na,flagged,loose\nb,flagged,loose\nc,clean,\nd,clean,\n", again=True)
    lab.score()
    site = built(lab)
    assert re.search(r"0 of 2 as registered .* 2 of 2 now .* 1 other run on these items", page(site).text)
    assert '"Now" is after a further run.' in page(site, "studies", "s", "error-rates").text


def test_a_stamp_that_only_the_ledger_vouches_for_is_not_called_independent(online, built):
    online.do(rules.register, write(online.folder / "plan.md", "A plan."))
    site = built(online)
    text = page(site, "studies", "plan", "preregistration").text
    assert "ours stamped the first 2 entries" in text and "Only the ledger vouches for that party" in text
    assert "independent stamp" not in page(site, "preregistrations").text
    assert "This registry is offline" not in text


def test_long_lists_are_paged_and_their_links_hold(lab, built, monkeypatch):
    monkeypatch.setattr(addresses, "LEDGER_ROWS", 4)
    monkeypatch.setattr(addresses, "COMMENTS_PER_PAGE", 2)
    holes = items.MAX_LISTED_ITEMS + 1 - 72
    measure(lab.root, lab.folder, "big", key=key_rows(holes=holes))
    for number in range(5):
        lab.do(sign_comment, "requirement-1", "N", f"Comment {number}")
    site = built(lab)
    folder = site / "generated/studies/big"
    assert len(list(folder.glob("items-*/"))) == items.MAX_LISTED_ITEMS // items.ITEMS_PER_PAGE
    assert len(rows_of(next(folder.glob("items-*.csv")))) == items.MAX_LISTED_ITEMS + 1
    assert "list only the first 10,000 rows" in page(site, "studies", "big", next(folder.glob("items-*-1")).name).text
    assert "Comment 4" in page(site, "comments", "3").text
    assert broken_links(site) == []


def test_a_long_plan_is_only_offered_for_download(lab, built):
    for name, size in ("short", MAX_MAIN_BYTES), ("long", MAX_MAIN_BYTES + 1):
        lab.do(rules.register, write(lab.folder / f"{name}.txt", "a" * size))
    site = built(lab)
    assert ["a" * 100 in page(site, "studies", name, "preregistration").text for name in ("short", "long")] == [
        True,
        False,
    ]


def test_the_log_keeps_what_has_dropped_out_of_the_feed(lab, built):
    with lab.open() as registry, registry.batch() as batch:
        for number in range(CORRECTIONS_IN_FEED + 1):
            batch.add(k.Correction(f"Error {number}.", "R", batch.ledger.state.opening.time, k.Calendar()))
    site = built(lab)
    assert "Error 0." in page(site, "corrections").text
    feed = (site / "generated/corrections/feed.xml").read_text()
    assert "Error 0." not in feed and "Error 1." in feed


def test_an_exhibit_is_shown_with_its_predictions(lab, built):
    lab.do(run_study, parts=("five-roms",))
    shown = page(built(lab), "studies", "five-roms", "findings")
    assert any(link.startswith("data:image/png;base64,") for link in shown.links)
    assert "The observations are their signer's word" in shown.text


def test_bandit_on_the_owasp_key_is_right_in_every_class(tmp_path, shared):
    data, root = shared / "data/keys/owasp-python", tmp_path / "registry"
    matching = tomllib.loads((data / "matching.toml").read_text())["matching"]
    command("init", root, "--origin", "example.org/owasp", "--offline")
    for words in (
        ("key", "freeze", data / "key.csv", "--name", "owasp"),
        ("register", toml(tmp_path / "p.toml", protocol("bandit", key="owasp", matching=matching))),
        ("submit", "bandit", data / "bandit-1.8.6.sarif"),
        ("score", "bandit"),
        ("key", "reveal", "owasp"),
    ):
        command("-C", root, *words)
    text = page(build_site(root), "studies", "bandit", "error-rates").text
    assert "Holes found, search 114 of 457" in text and "Clean items flagged for their own class 47 of 786" in text
    assert "not blind" in text
    for name, counts in json.loads((data / "expected.json").read_text())["bandit-1.8.6.sarif"]["classes"].items():
        assert re.search(rf" {name} (small class )?{counts[0]} of {counts[1]} ", text), name
