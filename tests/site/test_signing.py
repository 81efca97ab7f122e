"""Commenting and co-signing in headless Chromium, with nothing installed."""

import json
import os
import secrets
from datetime import UTC, datetime
from functools import partial
from importlib.resources import files
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from ams.errors import BadInputError
from ams.records.entry import sign_entry
from ams.registry.recording.comments import sign_comment, sign_cosignature
from ams.registry.recording.standard import restatement_hash
from ams.registry.storing.identities import Keyring
from ams.registry.storing.statements import statement_bytes
from ams.registry.verifying.discussion import Discussion
from tests.lab import ORIGIN, write
from tests.public.test_plans import PLAN
from tests.site.publishing import SYNTAX, command
from tests.site.test_browser import browser, visit  # noqa: F401
from tests.site.test_plan_pages import HOSTILE_MARKDOWN, PICTURE

ODD = ['"', "\\", "\\u0041", "\n", "\r", "\r\n", "\t", " ", "\0", "\x1c", "\x7f", "\x85", "\xa0", "\ufeff", "\u2028"]
ODD += ["\u200b", "\u202e", "\u3000", "😀", "e\u0301", "</script>", "\n\n— a b\n", "\uffff", "a" * 49, "😀" * 49]
odd_text = st.lists(st.sampled_from(ODD) | st.characters(codec="utf-8"), max_size=8).map("".join)


def saved(tab, folder, control):
    with tab.expect_download() as started:
        control.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def checked(tab):
    tab.get_by_role("button", name="Verify this page").click()
    return tab.locator(".ams-check[data-state], .ams-check [data-state]").first.get_attribute("data-state")


def test_a_reader_signs_in_a_click_and_withdraws_from_the_command_line(visit, lab, built, tmp_path):  # noqa: F811
    lab.settings(contact="plans@example.org", repository="https://github.com/example/plans")
    with visit(built(lab), "generated/standard/index.html") as tab:
        form = tab.get_by_role("form", name="Comment on the standard")
        form.get_by_label("Your name").fill("Zoë")
        form.get_by_label("About").select_option("requirement-2")
        form.get_by_label("Your comment").fill("Say how.\nPlease & thanks.")
        comment = saved(tab, tmp_path, form.get_by_role("button", name="Sign the comment"))
        mail, issue = (form.get_by_role("link", name=name).get_attribute("href") for name in ("by mail", "issue"))
        assert mail.startswith("mailto:plans@example.org?subject=") and comment.name in unquote(mail)
        assert issue.startswith("https://github.com/example/plans/issues/new?")
        assert comment.read_text() in parse_qs(urlsplit(issue).query)["body"][0]

        tab.reload()
        form = tab.get_by_role("form", name="Co-sign the restatement")
        form.get_by_label("Your name").fill("Zoë")
        form.get_by_label("Organisation").fill("A firm")
        cosignature = saved(tab, tmp_path, form.get_by_role("button", name="Co-sign"))
        identity = saved(tab, tmp_path, form.get_by_role("link", name="Save your identity"))

    command("-C", lab.root, "accept", comment, cosignature)
    discussion = Discussion(lab.verify().ledger)
    (thread,), (signed,) = discussion.on["requirement-2"], discussion.cosigners(restatement_hash()).standing
    assert (thread.words.text, signed.entry.body.organisation) == ("Say how.\nPlease & thanks.", "A firm")
    assert signed.signer is thread.signer
    command("-C", lab.root, "--identity", identity, "withdraw", "standard", "--out", tmp_path / "withdraw.json")
    command("-C", lab.root, "accept", tmp_path / "withdraw.json")
    assert Discussion(lab.verify().ledger).cosigners(restatement_hash()).withdrawals == 1


def test_an_identity_from_ams_approves_replies_and_withdraws(visit, lab, built, tmp_path, private_home):  # noqa: F811
    from playwright.sync_api import expect

    ams, own = partial(command, "-C", lab.root), Keyring().add("own").public.fingerprint
    ams("register", write(tmp_path / "s.md", PLAN))
    ams("--identity", "own", "comment", "--on", "s", "--name", "A", "--text", "Why?")
    locked = Ed25519PrivateKey.generate().private_bytes(
        forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.BestAvailableEncryption(b"words")
    )
    with visit(built(lab), "generated/studies/s/preregistration/index.html") as tab:
        tab.get_by_text("If you are an author").click()
        form, card = tab.get_by_role("form", name="Co-sign version 1"), tab.locator("#comment-2")
        expect(card.get_by_role("button")).to_have_text(["Reply", "Co-sign"])
        for content, cause in (b"A photo", "not an identity"), (locked, "has a passphrase"):
            form.locator("input[type=file]").set_input_files(write(tmp_path / "chosen", content))
            expect(form.get_by_role("alert")).to_contain_text(cause)
        form.locator("input[type=file]").set_input_files(private_home / "identities/own")
        expect(form).to_contain_text(own)
        assert "PRIVATE" not in tab.evaluate("JSON.stringify(localStorage)")
        form.get_by_label("Your name").fill("Somebody Else")
        form.get_by_role("button", name="Co-sign").click()
        expect(form.get_by_role("alert")).to_contain_text("First Author; Second Author")
        form.get_by_label("Your name").fill("second author")
        statements = [saved(tab, tmp_path, form.get_by_role("button", name="Co-sign"))]
        expect(form).to_contain_text("who has given no address here")
        card.get_by_role("button", name="Reply").click()
        card.get_by_label("Your name").fill("A")
        card.get_by_label("Your comment").fill("Never mind.")
        statements.append(saved(tab, tmp_path, card.get_by_role("button", name="Sign the comment")))
        card.get_by_role("button", name="Withdraw", exact=True).click()
        statements.append(saved(tab, tmp_path, card.get_by_role("button", name="Sign the withdrawal")))
        assert checked(tab) == "good"
        if axe := os.environ.get("AMS_AXE"):
            tab.evaluate(Path(axe).read_text())
            assert tab.evaluate("axe.run('.ams-page', {resultTypes: ['violations']})")["violations"] == []
    ams("accept", *statements)
    discussion = Discussion(lab.verify().ledger)
    (thread,), (signed,) = discussion.on[lab.study().rule.id], discussion.cosigners(lab.study().rule.id).standing
    assert thread.withdrawn and thread.replies[0].words.text == "Never mind." and signed.signer.fingerprint == own


class Signing:
    """Stands in for a registry, and keeps the statement that ams would write."""

    def __init__(self, state, identity):
        self.state, self.identity = state, identity

    def record(self, body, files=()):
        note = sign_entry(body, self.identity, origin=ORIGIN, saw=(1, bytes(32)), time=datetime(2027, 1, 2, tzinfo=UTC))
        return json.loads(statement_bytes([note], files))


@pytest.fixture
def both(browser, lab, private_home, monkeypatch):  # noqa: F811
    """Signs the same fields in Python and in the browser. Each gives its statement, or None if it refuses."""
    registry = Signing(lab.ledger.state, Keyring().add("reader"))
    monkeypatch.setattr(secrets, "token_hex", lambda count: "5a" * count)
    script = """async ([key, ledger, fields]) => amsSigning
        .statement(await amsSigning.readIdentity(key), ledger, JSON.parse(fields), new Date("2027-01-02T00:00:00.250Z"))
        .then((file) => file.text, () => "null")"""

    def sign(fields, function, *arguments):
        ledger, key = {"origin": ORIGIN, "size": 1, "tree": "00" * 32}, (private_home / "identities/reader").read_text()
        in_browser = json.loads(tab.evaluate(script, [key, ledger, json.dumps(fields | {"salt": "5a" * 32})]))
        try:
            return function(registry, *arguments), in_browser
        except BadInputError:
            return None, in_browser

    with browser.new_context() as context:
        (tab := context.new_page()).goto(write(lab.folder / "blank.html", "<title>Blank</title>").as_uri())
        tab.add_script_tag(content=(files("ams.site") / "assets/sign.js").read_text("utf-8"))
        yield sign


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(name=odd_text, organisation=odd_text, text=odd_text)
@example(name="😀" * 100, organisation="😀" * 300, text="😀" * 20_000)
@example(name="a" * 101, organisation="", text="a")
@example(name="a", organisation="a" * 301, text="a")
@example(name="a", organisation="", text="a" * 20_001)
def test_the_browser_and_python_sign_the_same_bytes(both, name, organisation, text):
    fields = {"kind": "comment", "target": "standard", "name": name, "organisation": organisation, "text": text}
    in_python, in_browser = both(fields, sign_comment, "standard", name, text, organisation)
    assert in_python == in_browser
    if name.strip():  # The command, unlike the page, still takes a co-signature with no name.
        fields |= {"kind": "cosign", "target": restatement_hash(), "restatement": True}
        in_python, in_browser = both(fields, sign_cosignature, "restatement", name, organisation)
        assert in_python == in_browser


def test_hostile_markdown_file_names_and_authors_run_nothing_and_fetch_nothing(visit, lab, built, tmp_path):  # noqa: F811
    ams, text = partial(command, "-C", lab.root), "\n\n".join(HOSTILE_MARKDOWN).replace("```\n\n", "")
    folder, name = write(tmp_path / "s/plan.md", text).parent, '"><img src=x onerror=alert(1)>{{7*7}} 𠮷'
    write(folder / "fig.png", PICTURE), write(folder / f"{name}.md", text + name)
    write(folder / "page.svg", "<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>")
    ams("register", folder, "--title", SYNTAX, "--abstract", SYNTAX, "--author", f"{name}; {SYNTAX}")
    write(folder / f"{name}.md", name)
    ams("amend", "s", folder, "--title", f"</title></head>{SYNTAX}", "--reason", SYNTAX)
    ams("cosign", "s", "--name", name, "--organisation", SYNTAX)
    ams("result", "s", write(tmp_path / f"{name}.md", SYNTAX + text))
    with visit(built(lab), viewport={"width": 375, "height": 700}) as tab:
        asked = []
        tab.on("request", lambda request: asked.append(request.url.removeprefix(tab.home)))
        for address in "preregistrations", "studies/s/preregistration":
            tab.goto(f"{tab.home}generated/{address}/index.html")
            tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert name in tab.locator("body").inner_text()
            assert tab.evaluate("document.documentElement.scrollWidth") <= 375
        assert tab.locator("head meta[name=citation_author]").get_attribute("content") == name
        assert tab.locator("[onerror], [onclick], [onload], iframe, .ams-prose :is(script, style, svg)").count() == 0
        assert all(address.startswith(("assets/", "generated/", "ledger/", "search", "sitemap")) for address in asked)
        assert not any(address.endswith(("/x", "a.png")) for address in asked)
        assert checked(tab) == "good"
    command("verify", lab.root / "site")
