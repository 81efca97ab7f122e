"""Verifying a published site: trouble on the way is not damage, and damage is not trouble on the way."""

import shutil
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ams.errors import CheckFailedError, UnavailableError
from ams.records import kinds as k
from ams.registry.storing.identities import Keyring
from ams.registry.verifying.verify import verify
from ams.tlog import web
from tests.lab import write
from tests.ledger.accidents import document


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    monkeypatch.setattr(web, "sleep", (made := []).append, raising=False)
    return made


@contextmanager
def hosting(folder, trouble=lambda path, count, data: None):
    """`trouble` may answer the `count`th request for a path with (status, body, headers)."""
    asked, ports = Counter(), set()

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            path = self.path.removeprefix("/ledger/")
            asked[path] += 1
            ports.add(self.client_address)
            data = file.read_bytes() if (file := folder / "ledger" / path).is_file() else b""
            status, body, headers = trouble(path, asked[path], data) or (200 if data else 404, data, {})
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
            self.close_connection = "Content-Length" in headers

        def log_message(self, *arguments):
            pass

    with type("Host", (ThreadingHTTPServer,), {"request_queue_size": 64})(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.url, server.asked, server.ports = f"http://127.0.0.1:{server.server_port}", asked, ports
        try:
            yield server
        finally:
            server.shutdown()


def grant(lab, count):
    other = str(Keyring().add("other").public)
    with lab.open() as registry, registry.batch() as batch:
        for _ in range(count):
            batch.add(k.Grant(other, "runner"))


TROUBLE = {
    "cut off": lambda data: (200, data[:-5], {"Content-Length": len(data)}),
    "busy": lambda data: (429, b"", {"Retry-After": 7}),
    "down": lambda data: (503, b"", {}),
}


@pytest.mark.parametrize("where", ["checkpoint", "entries", "files"])
@pytest.mark.parametrize("kind", TROUBLE)
def test_trouble_is_tried_again_and_never_called_damage(lab, pauses, kind, where):
    document(lab, "first")
    with hosting(lab.root, lambda path, count, data: where in path and TROUBLE[kind](data)) as host:
        with pytest.raises(UnavailableError):
            verify(host.url)
        assert max(host.asked.values()) == 5 and (kind != "busy" or pauses == [7] * 4)
    with hosting(lab.root, lambda path, count, data: where in path and count < 3 and TROUBLE[kind](data)) as host:
        assert len(verify(host.url).ledger.entries) == 2


def test_a_download_that_a_proxy_cuts_off_silently_is_fetched_again(lab):
    document(lab, "a-first-document")
    with hosting(lab.root, lambda path, count, data: count == 1 and (200, data[:-5], {})) as host:
        verify(host.url)
    cutting = hosting(lab.root, lambda path, count, data: "files" in path and (200, data[:-count], {}))
    with cutting as host, pytest.raises(UnavailableError, match="other bytes each time"):
        verify(host.url)


@pytest.mark.parametrize("stale", ["checkpoint", "entries/000000"])
def test_a_site_in_the_middle_of_an_update(lab, stale):
    old = (200, (lab.root / "ledger" / stale).read_bytes(), {})
    document(lab, "first")
    stuck = hosting(lab.root, lambda path, count, data: path == stale and old)
    with stuck as host, pytest.raises(UnavailableError, match="being updated"):
        verify(host.url)
    with hosting(lab.root, lambda path, count, data: path == stale and count == 1 and old) as host:
        assert len(verify(host.url).ledger.entries) == 2


@pytest.mark.parametrize("pattern", ["checkpoint", "entries/*", "files/*/*"])
@pytest.mark.parametrize("damage", ["changed", "missing"])
def test_damage_is_still_damage(lab, pattern, damage):
    document(lab, "first")
    file = next((lab.root / "ledger").glob(pattern))
    file.unlink() if damage == "missing" else write(file, file.read_bytes().replace(b"r", b"s", 1))
    with hosting(lab.root) as host, pytest.raises(CheckFailedError):
        verify(host.url)


def test_a_repeat_fetches_only_what_is_new_and_believes_no_copy(lab, private_home):
    document(lab, "first"), grant(lab, 256)
    with hosting(lab.root) as host:
        verify(host.url)
        new = document(lab, "second").body.document
        host.asked.clear()
        assert len(verify(host.url).ledger.source.reused) == 2
        assert sorted(host.asked) == ["checkpoint", "entries/000001", f"files/{new[:2]}/{new[2:]}"]
        for kept in private_home.glob("fetched/*/*"):
            write(kept, kept.read_bytes().replace(b"first", b"firzt"))
        assert list(verify(host.url).ledger.state.studies) == ["first", "second"]
    shutil.rmtree(lab.root / "ledger/files")
    with hosting(lab.root) as mirror, pytest.raises(CheckFailedError, match="missing"):
        verify(mirror.url)


def test_files_come_side_by_side_over_connections_that_are_reused(lab):
    for name in "abc":
        document(lab, name)
    together = threading.Barrier(3, timeout=10)
    with hosting(lab.root, lambda path, count, data: "files" in path and together.wait() < 0) as host:
        verify(host.url)
    assert (host.asked.total(), len(host.ports)) == (5, 3)
