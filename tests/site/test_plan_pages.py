"""The pages of plans, of the standard and of comments, as a reader with no JavaScript sees them."""

import re
from datetime import UTC, datetime
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown import Markdown

from ams.records import kinds as k
from ams.records.kinds.registrations import Author, Cover
from ams.registry.verifying.predating import judge_proof
from ams.registry.verifying.reports import StudyReport
from ams.site import build
from ams.site.citation import Citation
from ams.site.documents import download_name
from ams.site.plan_summary import PlanSummary
from ams.site.prose import MAX_COMPARED_LINES, Target, difference, render_markdown
from ams.study import rules
from ams.tlog.trust import Trust
from tests.lab import write
from tests.public.test_plans import ORCID, PLAN
from tests.site.publishing import command
from tests.site.reading import Page, broken_links, page
from tests.site.test_escaping import EXTENSIONS, PIECES

PICTURE = b"\x89PNG\r\n\x1a\n"
HOSTILE_MARKDOWN = [
    *PIECES,
    *("<img src=https://example.org/a onerror=alert(1)>", "![a](//example.org/a)", "![a](../../../a.png)", "\n\n"),
    *("![a](data:image/png;base64,AAAA)", "[a](JaVaScRiPt:alert(1))", "[a](&#106;avascript:b)", "[a](//example.org)"),
    *('[a](https://example.org/" onclick="b)', "<style>*{background:url(https://example.org)}</style>", "$<b>$"),
    *("<iframe src=https://example.org>", "![a][b]\n\n[b]: https://example.org/b\n", '![" onerror="a](fig.png)'),
    *(
        "\n```<script>\n</pre>\n```\n",
        "\n$$\n</pre><script>\n$$\n",
        "\n# ",
        "\n> ",
        "\n- ",
        "[![a](fig.png)](page.svg)",
    ),
]
FILES = {"fig.png": Target("../ledger/files/ab/cd", "s-fig.png", True), "page.svg": Target("../b", "s.txt", False)}
ALLOWED = re.compile(
    r"(a( download)?( href rel)?|img alt src|div class tabindex|pre tabindex|(table|t[hd]) class|ol start|h[3-6]"
    r"|blockquote|br|code|div|em|hr|li|ol|p|s|span|strong|tbody|thead|tr|ul)"
)


@given(st.lists(st.sampled_from(HOSTILE_MARKDOWN), max_size=10).map("".join))
def test_no_markdown_runs_or_fetches_anything(text):
    html = f"<div>{render_markdown(text, 'plan.md', FILES)}</div>"
    before, after = Page(html), Page(Markdown(extensions=EXTENSIONS).convert(html))
    assert (before.tags, before.exact, before.links) == (after.tags, after.exact, after.links)
    assert [tag for tag in after.tags if not ALLOWED.fullmatch(" ".join(tag))] == []
    assert all(link.startswith("https://") or link in ("../ledger/files/ab/cd", "../b") for link in after.links)
    assert len(re.findall('<img src="[^"]*ledger', html)) == html.count("<img")


def test_markdown_hides_no_words():
    text = "<!-- one -->\n\n[//]: # (two)\n\n![three](https://example.org/four) [five](six.py) $a*b*c$ costs $5 or $6"
    shown = Page(render_markdown(text)).text
    assert all(word in shown for word in ("one", "two", "three", "four", "five", "six.py", "$a*b*c$", "$5 or $6"))


def test_a_difference_of_very_many_lines_still_shows_every_change():
    assert ("+", "new") in difference("a\n" * (MAX_COMPARED_LINES + 1), "new")


@pytest.mark.parametrize(
    ("name", "is_text", "saved"),
    [("code/a b.R", True, "s-code-a-b.R"), ("a.html", True, "s-a.html.txt"), ("../run", False, "s-run.bin")],
)
def test_a_download_names_its_study_and_has_a_harmless_extension(name, is_text, saved):
    assert download_name("s", name, is_text=is_text) == saved


def test_bibtex_holds_any_title_and_name_as_text(lab):
    rule = lab.do(rules.register, write(lab.folder / "s.md", "A plan."))
    cover = Cover("50% of } \\input{a}\n@x", "s.md", (Author("Smith and Sons"), Author("Author, A_B")))
    bibtex = Citation(cover, rule, 1, "Plans", "").bibtex
    assert "author = {{Smith and Sons} and Author, A\\_B}," in bibtex
    assert (
        "title = {{50\\% of \\textbraceright{} \\textbackslash{}input\\textbraceleft{}a\\textbraceright{} @x}}"
        in bibtex
    )


def test_the_opening_sentence_says_no_more_than_is_known(online, tmp_path):
    def said(trust=online.trust, name="s"):
        summary = PlanSummary(StudyReport(online.verify(trust), name))
        return f"{summary.tone}: {summary.verdict}"

    online.do(rules.register, write(tmp_path / "s.md", "A plan."))
    assert re.fullmatch(r"caution: .* hold no result. Nobody independent confirms the date.", said(Trust()))
    assert re.fullmatch(r"good: .* hold no result. The authority loopback, an independent party, has stamped.*", said())
    online.do(rules.record_result, "s", write(tmp_path / "out.md", "42"))
    assert said(Trust()) == "caution: The publisher's records put the plan first. Nobody independent confirms this."
    assert said().startswith("good: The authority loopback, an independent party, confirms that the plan existed")
    online.do(rules.amend, "s", write(tmp_path / "s.md", "Another."), "Hindsight.")
    assert re.fullmatch(r"caution: .* version 1 of the plan existed .* The plan was amended afterwards.", said())
    online.do(rules.register, write(tmp_path / "late.md", "A late plan."))
    online.do(rules.record_result, "late", tmp_path / "out.md")
    assert said(name="late") == "bad: The publisher's own records do not put the plan first."


def test_from_an_empty_folder_to_a_cited_page_in_three_commands(tmp_path):
    write(tmp_path / "sleep/plan.md", PLAN + "\nRun **[the code](code/analysis.py)**.")
    write(tmp_path / "sleep/code/analysis.py", "print('the analysis')")
    command("init", root := tmp_path / "registry", "--origin", "example.org/plans", "--offline")
    command("-C", root, "register", tmp_path / "sleep")
    command("-C", root, "site", "build")
    study = root / "site/generated/studies/sleep"
    html = (study / "preregistration/index.html").read_text()
    shown = Page(html)
    assert re.search(r"First Author and Second Author \([\d-]{10}\)\. Sleep: a test \[Preregistration\]", shown.text)
    assert "Run the code." in shown.text and ("strong",) in shown.tags and "print('the analysis')" in shown.text
    assert f"https://orcid.org/{ORCID}" in shown.links and broken_links(root / "site") == []
    assert re.findall(r'"citation_author" content="(.*?)"', html.split("</head>")[0]) == [
        "First Author",
        "Second Author",
    ]
    assert "author = {First Author and Second Author}" in (study / "citation.bib").read_text()
    assert judge_proof(study / "proof.zip", Trust())[2] == ["plan-1/ holds every file of entry 1, unchanged."]


def test_every_kind_of_study_has_a_proof_that_checks(site):
    proofs = sorted(site.glob("generated/studies/*/proof.zip"))
    assert len(proofs) == len(list(site.glob("generated/studies/*/preregistration"))) > 5
    for proof in proofs:
        (_, plan, result), claims, _ = judge_proof(proof, Trust())
        assert plan.body.study == proof.parent.name.replace("~", ".") and claims.in_order.holds == bool(result)


def test_versions_signers_results_and_sealed_plans(lab, built, tmp_path, monkeypatch):
    ams, folder = partial(command, "-C", lab.root), write(tmp_path / "s/plan.md", PLAN).parent
    write(folder / "old.py", "pass")
    ams("register", folder)
    ams("cosign", "s", "--name", "First Author")
    write(tmp_path / "out/fig.png", PICTURE)
    ams("result", "s", write(tmp_path / "out/report.md", "It *helped*. ![A plot](fig.png)").parent)
    write(folder / "plan.md", PLAN.replace("helps", "harms")), (folder / "old.py").unlink()
    ams("amend", "s", folder, "--reason", "Hindsight.")
    lab.record(k.Cosign(lab.study().rule.id, "A stranger"))
    for name in "hidden", "opened":
        plan = write(tmp_path / f"{name}.md", f"# The {name} title\nThe {name} words.")
        ams("register", plan, "--sealed", "--name", name, "--reveal-by", "2998-01-01")
    ams("reveal", "opened")
    monkeypatch.setattr(build, "now", lambda: datetime(2998, 1, 2, tzinfo=UTC))
    site = built(lab)

    shown = page(site, "studies", "s", "preregistration")
    for words in (
        "written after a result was recorded",
        "Sleep helps recall. Sleep harms recall.",
        "old.py: removed.",
        "Version 2 First Author has not signed this version. Second Author has not signed this version. A stranger not",
        "Version 1 First Author signed on",
        "It helped.",
    ):
        assert words in shown.text
    assert ("img", "alt", "src") in shown.tags and broken_links(site) == []
    hidden, opened = (page(site, "studies", name, "preregistration").text for name in ("hidden", "opened"))
    assert "overdue" in hidden and "overdue" not in opened and "The opened words." in opened
    listing = page(site, "preregistrations").text
    assert listing.count("overdue") == 1 and "The opened title" in listing and "First Author, Second Author" in listing
    assert not any(b"The hidden" in path.read_bytes() for path in site.rglob("*") if path.is_file())


def test_the_standards_pages_agree_and_a_closed_ledger_invites_nobody(lab, built):
    ams = partial(command, "-C", lab.root)
    lab.settings(contact="plans@example.org", tool="git+https://example.org/ams.git@1")
    ams("cosign", "standard", "--name", "A signer", "--organisation", "A firm")
    lab.record(k.Cosign("0" * 64, "An early signer", restatement=True))
    ams("comment", "--on", "requirement-2", "--name", "A reader", "--text", "Say how.")
    ams("comment", "--on", 3, "--name", "The editor", "--text", "We will.")
    ams("standard", write(lab.folder / "v1.txt", "One."), "--version", "1.0")
    ams("cosign", "standard", "--organisation", "Another firm")
    ams("register", write(lab.folder / "s.md", PLAN))
    site = built(lab)
    restated, main, versioned = (page(site, "standard", *parts).text for parts in (["restatement"], [], ["1.0"]))
    assert re.search("A signer A firm signed on .* Of another wording .* An early signer", restated)
    assert "A signer" not in main and "Another firm" in main and "Another firm" not in restated
    for text in restated, main, versioned:
        assert re.search("Say how. .* in reply to the comment of entry 3.* the publisher .* We will.", text)
    assert "pip install git+https://example.org/ams.git@1" in main and "publisher at plans@example.org" in main
    written = re.findall(r"--out (\S+)", main)
    assert len(set(written)) == len(written) == 4

    ams("close", "--reason", "Done.")
    for path in (built(lab) / "generated").rglob("*.html"):
        assert not re.search('--out|ams-sign"|ams-actions|co-sign it|Take part|sign it here', path.read_text()), path
