import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ams.errors import BadInputError, CheckFailedError, UnavailableError
from ams.records import kinds as k
from ams.registry.recording import comments
from ams.registry.recording.comments import read_prose, record_match, sign_comment
from ams.registry.recording.registry import Publisher
from ams.registry.recording.standard import restatement, restatement_hash
from ams.registry.storing.identities import Keyring
from ams.registry.verifying.discussion import Discussion
from ams.site.build import build_site
from ams.site.serve import preview_server
from tests.lab import write
from tests.servers import serving_folder
from tests.site.publishing import command
from tests.site.reading import page


def as_reader(lab, *words, name="reader"):
    command("-C", lab.root, "--identity", name, *words, "--out", lab.folder / "statement.json")
    command("-C", lab.root, "accept", lab.folder / "statement.json")


def test_a_stranger_comments_with_only_the_url(lab, ams, tmp_path):
    text, statement = write(tmp_path / "c.txt", "Too vague.\r\nSay more.\r\n".encode("utf-16")), tmp_path / "s.json"
    with serving_folder(lab.root) as url:
        words = "comment", "--on", "standard", "--name", "Zoë", "--text-file", text, "--out", statement
        said = ams("-C", url, *words, env={"AMS_HOME": str(tmp_path / "stranger")}).stdout
    ams("-C", lab.root, "accept", statement)
    (thread,) = Discussion(lab.verify().ledger).threads.values()
    assert (thread.words.name, thread.words.text) == ("Zoë", "Too vague.\nSay more.")
    assert thread.signer.fingerprint in said and thread.signer.fingerprint != lab.ledger.entries[0].fingerprint


def test_a_co_signature_can_be_withdrawn_and_given_again(lab):
    Keyring().add("reader")
    comment = lab.do(sign_comment, "standard", "N", "Text")

    def withdrawn():
        return [bool(each.withdrawn) for each in Discussion(lab.ledger).cosignatures[comment.id].values()]

    as_reader(lab, "cosign", 1)
    assert withdrawn() == [False]
    as_reader(lab, "withdraw", 2)
    assert withdrawn() == [True] and not Discussion(lab.ledger).threads[comment.id].withdrawn
    as_reader(lab, "cosign", 1)
    assert withdrawn() == [False]
    command("-C", lab.root, "withdraw", 1)
    assert Discussion(lab.ledger).threads[comment.id].withdrawn and withdrawn() == [False]


def test_replies_follow_their_comment_and_the_publishers_are_marked(lab):
    Keyring().add("reader")
    as_reader(lab, "comment", "--on", "standard", "--name", "A", "--organisation", " A firm ", "--text", "Why?")
    as_reader(lab, "comment", "--on", "standard", "--name", "A", "--text", "And this?")
    command("-C", lab.root, "comment", "--on", 1, "--name", "P", "--text", "Because.")
    as_reader(lab, "comment", "--on", 3, "--name", "the publisher", "--text", "I see.")
    discussion = Discussion(lab.verify().ledger)
    threads = list(discussion.threads.values())
    assert [(each.entry.index, each.by_publisher) for each in threads] == [(1, 0), (3, 1), (4, 0), (2, 0)]
    assert threads[2].answers is threads[1] and threads[0].words.organisation == "A firm"
    assert discussion.latest(discussion.on["standard"]).shown == threads


def test_a_co_author_signs_one_version_of_a_plan(lab):
    Keyring().add("reader")
    command("-C", lab.root, "register", write(lab.folder / "s.md", "One."), "--author", "Zoë Author")
    for name in (), ("--name", "Somebody Else"):
        with pytest.raises(BadInputError, match="as the plan lists it: Zoë Author"):
            as_reader(lab, "cosign", "s", *name)
    with pytest.raises(BadInputError, match="gives the author's name"):
        lab.record(k.Cosign(lab.study().rule.id))
    as_reader(lab, "cosign", "s", "--name", "zoe\u0308  author")
    command("-C", lab.root, "amend", "s", write(lab.folder / "s.md", "Two."), "--reason", "R")

    def signed():
        return [Discussion(lab.verify().ledger).cosigners(rule.id).count for rule in lab.study().rules]

    assert signed() == [1, 0]
    as_reader(lab, "withdraw", "s")
    assert signed() == [0, 0]
    as_reader(lab, "cosign", "s", "--name", "Zoë Author")
    assert signed() == [0, 1]


def test_the_restatement_is_co_signed_by_its_wording_and_never_as_the_official_text(lab):
    Keyring().add("reader")
    as_reader(lab, "cosign", "standard", "--name", "A reader", "--organisation", "A firm")
    assert lab.ledger.entries[1].body == k.Cosign(restatement_hash(), "A reader", "A firm", restatement=True)
    command("-C", lab.root, "standard", write(lab.folder / "s.txt", restatement()), "--version", "1.0")
    official = lab.ledger.entries[2].id
    assert not Discussion(lab.ledger).cosigners(official)
    with pytest.raises(BadInputError, match="as if that were the restatement"):
        lab.record(k.Cosign(official, restatement=True))
    as_reader(lab, "withdraw", "standard")
    assert Discussion(lab.verify().ledger).cosigners(restatement_hash()).withdrawals == 1


def test_removal_leaves_a_reason_and_a_ledger_that_verifies(lab):
    lab.do(sign_comment, "standard", "Rude", "Rude")
    command("-C", lab.root, "remove", 1, "--reason", "Abusive.")
    (thread,) = Discussion(lab.verify().ledger).threads.values()
    assert (thread.words, thread.signer.name, thread.removed.body.reason) == (None, "", "Abusive.")
    assert not any(b"Rude" in path.read_bytes() for path in (lab.root / "ledger").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("comment", "--on", "requirement-11", "--name", "N", "--text", "T"), "requirement-1 to requirement-10"),
        (("comment", "--on", "0", "--name", "N", "--text", "T"), "no plan, result, comment or version"),
        (("comment", "--on", "standard", "--name", " ", "--text", "T"), "0 characters"),
        (("comment", "--on", "standard", "--name", "N" * 101, "--text", "T"), "101 characters"),
        (("comment", "--on", "standard", "--name", "N", "--text", "T" * 20_001), "20,001 characters"),
        (("comment", "--on", "standard", "--name", "N"), "--text-file"),
        (("cosign", "standard", "--organisation", "O" * 301), "301 characters"),
        (("cosign", "0"), "no comment"),
        (("withdraw", "0"), "no such comment"),
        (("remove", "0", "--reason", "R"), "names no comment"),
        (("match", "0", "http://127.0.0.1/keys"), "not an https address"),
    ],
)
def test_a_bad_request_records_nothing(lab, words, cause):
    with pytest.raises(BadInputError, match=cause):
        command("-C", lab.root, *words)
    assert len(lab.ledger.entries) == 1


def test_a_comment_at_its_limits_verifies(lab):
    lab.do(sign_comment, "standard", "N" * comments.MAX_NAME_CHARACTERS, "漢" * comments.MAX_COMMENT_CHARACTERS)
    assert len(lab.verify().ledger.entries) == 2


@pytest.mark.parametrize(
    "content", [b"", b" \n", b"PK\x03\x04\x00\x00\x01", b"a" * (comments.MAX_TEXT_BYTES + 1)], ids=len
)
def test_a_file_that_is_no_prose_is_refused(tmp_path, content):
    with pytest.raises(BadInputError, match=r"text|limit"):
        read_prose(write(tmp_path / "comment", content))


@contextmanager
def serving_https(folder, monkeypatch):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    draft = draft.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    bundle = write(folder.parent / "server.pem", draft.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    monkeypatch.setenv("SSL_CERT_FILE", str(bundle))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(bundle)
    with preview_server(folder, 0) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_key_is_matched_only_where_it_is_listed(tmp_path, monkeypatch):
    command("init", root := tmp_path / "registry", "--origin", "example.org/r", "--offline")
    mine, other = Keyring().get().public.openssh, Keyring().add("other").public.openssh
    write(tmp_path / "forge/mine.keys", f"{other}\r\n{mine} laptop\r\n")
    write(tmp_path / "forge/other.keys", f"{other}\nSomebody quotes {mine}\n")
    with serving_https(tmp_path / "forge", monkeypatch) as url, Publisher(root) as registry:
        sign_comment(registry, "standard", "N", "T")
        with pytest.raises(CheckFailedError, match="does not list"):
            record_match(registry, "1", f"{url}/other.keys")
        with pytest.raises(UnavailableError, match="404"):
            record_match(registry, "1", f"{url}/absent.keys")
        assert record_match(registry, "1", f"{url}/mine.keys").index == 2
    text = page(build_site(root), "comments").text
    assert f"the publisher found this identity at {url}/mine.keys" in text and "name only claimed" not in text
