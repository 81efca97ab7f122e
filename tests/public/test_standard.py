from datetime import timedelta

import pytest

from ams.errors import BadInputError
from ams.registry.recording.comments import sign_comment
from ams.registry.recording.standard import editions, make_final, publish_draft
from ams.registry.storing import batch
from ams.site.prose import difference
from tests.lab import write


def test_a_draft_is_published_and_listed(lab, ams):
    assert "restatement" in ams("-C", lab.root, "standard").stdout
    text = write(lab.folder / "standard.md", "\ufeffOne.\r\n")
    (row,) = ams("-C", lab.root, "standard", text, "--version", "1.0", "--json").json
    assert (row["version"], row["entry"], row["final"]) == ("1.0", 1, None)
    assert lab.ledger.read(lab.ledger.entries[1].body.text) == b"One.\n"
    assert "60 days" in ams("-C", lab.root, "standard", "--final", code=2).stderr
    assert "--version" in ams("-C", lab.root, "standard", text, code=2).stderr


def test_a_draft_is_final_only_after_sixty_days(lab, monkeypatch):
    with pytest.raises(BadInputError, match="no draft"):
        lab.do(make_final)
    ready = lab.do(publish_draft, "One.", "1.0").time + timedelta(days=60)
    monkeypatch.setattr(batch, "now", lambda: ready - timedelta(seconds=1))
    with pytest.raises(BadInputError, match="60 days"):
        lab.do(make_final)
    monkeypatch.setattr(batch, "now", lambda: ready)
    final = lab.do(make_final)
    (edition,) = editions(lab.verify().ledger.state)
    assert (edition.final.id, edition.final_from) == (final.id, ready)


@pytest.mark.parametrize(
    ("text", "version", "options", "cause"),
    [
        ("Two.", "1.1", {"changes": "C"}, "say whether"),
        ("Two.", "1.1", {"changes": "C", "moves_numbers": True}, "new major version"),
        ("Two.", "2.0", {}, "says what changed"),
        ("Two.", "1.0", {"changes": "C"}, "must be above"),
        ("Two.", "v2", {"changes": "C"}, "MAJOR.MINOR"),
        ("One.", "2.0", {"changes": "C"}, "that of version 1.0"),
        ("Two.", "2.0", {"changes": "C", "prompted_by": ("0" * 64,)}, "no comment"),
    ],
)
def test_a_bad_version_is_refused(lab, text, version, options, cause):
    lab.do(publish_draft, "One.", "1.0")
    with pytest.raises(BadInputError, match=cause):
        lab.do(publish_draft, text, version, **options)
    assert len(lab.ledger.entries) == 2


def test_a_major_version_may_move_numbers_and_credit_a_comment(lab):
    lab.do(publish_draft, "One.", "1.0")
    comment = lab.do(sign_comment, "standard", "N", "T")
    lab.do(publish_draft, "Two.", "2.0", changes="C", prompted_by=(comment.id,), moves_numbers=True)
    assert [edition.version for edition in editions(lab.verify().ledger.state)] == ["1.0", "2.0"]


def test_a_difference_keeps_lines_that_look_like_its_own_marks():
    assert difference("--- a\n@@\n", "+++ a\n@@\n") == [("-", "--- a"), ("+", "+++ a"), (" ", "@@"), (" ", "")]
