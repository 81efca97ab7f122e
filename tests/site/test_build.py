import importlib.util
import os
import shutil
import signal
import socket
import subprocess
import sys
from urllib.request import urlopen

import pytest

from ams.errors import BadInputError, UnavailableError
from ams.registry.recording.comments import sign_comment
from ams.registry.verifying.verify import verify
from ams.site import build
from ams.site.build import build_site
from ams.site.integrity.check import check_site
from ams.site.serve import preview_server
from tests.lab import write
from tests.needs import need
from tests.servers import serving_folder
from tests.site.publishing import MARKER, SYNTAX
from tests.site.reading import broken_links, page, pages


def test_the_built_site_verifies_by_url_under_a_sub_path(site, ams):
    with serving_folder(site.parent) as url:
        assert ams("verify", f"{url.rstrip('/')}/site/", "--json").json["ok"]


def test_a_ledger_that_fails_is_not_published(registry, ams):
    before = (registry / "site/index.html").read_bytes()
    entries = registry / "ledger/entries/000000"
    entries.write_bytes(entries.read_bytes().replace(b'"k":25', b'"k":26'))
    assert "entries/000000" in ams("-C", registry, "site", "build", code=1).stderr
    assert (registry / "site/index.html").read_bytes() == before
    verify(registry / "site")


def test_an_entry_recorded_during_the_build_is_left_for_the_next(lab, built, monkeypatch):
    def recording_meanwhile(*arguments, run=build.run_mkdocs):
        lab.do(sign_comment, "standard", "N", "Late")
        run(*arguments)

    monkeypatch.setattr(build, "run_mkdocs", recording_meanwhile)
    assert len(verify(built(lab)).ledger.entries) == len(lab.ledger.entries) - 1


def test_a_publishers_own_pages_stand_beside_the_generated_ones(lab, built):
    built(lab)
    write(lab.root / "docs/about.md", "# About us\n")
    write(lab.root / "docs/generated/stale.md", "# Stale\n")
    with (lab.root / "docs/index.md").open("a") as index:
        index.write("\nOur **own** words. [About](about.md)\n")
    site = build_site(lab.root)
    assert "Our own words." in page(site).text
    assert "no independent time" in (site / "about.html").read_text()
    assert not (site / "generated/stale.html").exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("docs/about.md", "[a](nowhere.md)", "nowhere.md"),
        ("mkdocs.yml", "site_name: [", "MkDocs cannot build it"),
        ("mkdocs.yml", "site_name: a\ntheme: material\n", "custom_dir"),
        ("docs/ledger/index.md", "# Ours", "named ledger"),
        ("ams.toml", 'url = "javascript:alert(1)"', "not a site's address"),
    ],
)
def test_a_failed_build_names_its_cause_and_leaves_the_site(lab, built, name, content, cause):
    before = ((site := built(lab)) / "index.html").read_bytes()
    write(lab.root / name, content)
    with pytest.raises(BadInputError, match=cause):
        build_site(lab.root)
    assert (site / "index.html").read_bytes() == before
    assert not list(lab.root.glob(".ams-*"))


@pytest.mark.parametrize("name", ["site/mine.txt", "docs/generated/mine.md"])
def test_a_folder_of_somebodys_own_is_not_replaced(lab, built, name):
    write(lab.root / name, "Mine")
    with pytest.raises(BadInputError, match="ams did not make it"):
        built(lab)
    assert (lab.root / name).read_text() == "Mine"


@pytest.mark.parametrize("builder", ["mkdocs", "zensical"])
def test_each_builder_alone_gives_the_same_pages(hostile_site, tmp_path, builder):
    need(importlib.util.find_spec(builder), builder)
    root = shutil.copytree(hostile_site.parent, tmp_path / "registry", ignore=shutil.ignore_patterns("site", ".git"))
    done = subprocess.run(
        [sys.executable, "-m", builder, "build", "--strict"], cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    shutil.copytree(root / "ledger", root / "site/ledger")
    assert check_site(verify(root / "site")).compared > 50
    ours, theirs = pages(hostile_site), pages(root / "site")
    assert theirs.keys() == ours.keys() and broken_links(root / "site") == []
    for name, each in theirs.items():
        assert each.exact.count(MARKER + SYNTAX) == ours[name].exact.count(MARKER + SYNTAX), name
        assert not [link for link in each.links if "//" in link and not link.startswith("data:")], name


def test_serve_previews_on_loopback_and_stops_cleanly(lab, built):
    built(lab)
    line = [sys.executable, "-m", "ams", "-C", lab.root, "site", "serve", "--port", "0"]
    interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, **interruptible) as server:
        try:
            url = next(said for said in server.stdout if said.startswith("Serving")).split()[1]
            assert url.startswith("http://127.0.0.1:")
            with urlopen(f"{url}ledger/checkpoint") as answer:
                assert answer.headers["X-Content-Type-Options"] == "nosniff"
                assert answer.read() == (lab.root / "ledger/checkpoint").read_bytes()
        finally:
            os.kill(server.pid, signal.SIGINT)
    assert server.returncode == 0


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UnavailableError, match="--port"):
        preview_server(tmp_path, taken.getsockname()[1])
