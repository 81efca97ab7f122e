import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from ams.execution import sandbox
from ams.formats.toml import parse_toml
from ams.records.protocol import Protocol
from ams.study.running.usage import read_usage

EXAMPLE = Path(__file__).parents[2] / "examples" / "model-auditor"


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(
            json.dumps(
                {"choices": [{"message": {"content": self.server.reply}}], "usage": {"prompt_tokens": 7}}
            ).encode()
        )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.status, server.reply = [], 200, ""
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def audit(endpoint, tmp_path):
    (tmp_path / "grade.py").write_text("print(1)")

    def run(**changes):
        env = {"MODEL_BASE_URL": f"http://127.0.0.1:{endpoint.server_port}/v1/", "MODEL_API_KEY": "hush", **changes}
        command = ["python", str(EXAMPLE / "auditor.py"), "model-1", str(tmp_path)]
        launch = sandbox.Launch(
            command, str(tmp_path), {str(EXAMPLE): EXAMPLE}, {str(tmp_path): tmp_path}, env=env, network=True
        )
        return sandbox.execute(launch, sandboxed=sandbox.problem() is None)

    return run


def test_findings_become_rows(endpoint, audit, tmp_path):
    endpoint.reply = json.dumps({"findings": [{"class": "trivial-answer", "solution": "0"}]})
    assert json.loads(audit().stdout) == {"verdict": "flagged", "class": "trivial-answer", "solution_text": "0"}
    assert read_usage((tmp_path / "usage.json").read_bytes()).tokens == 7
    [(path, key, body)] = endpoint.requests
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer hush", "model-1")
    assert "print(1)" in body["messages"][1]["content"]


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [('{"findings": []}', "clean"), ("Looks fine!", "abstain"), ('{"findings": ""}', "abstain"), (None, "abstain")],
)
def test_only_a_plain_no_is_clean(endpoint, audit, reply, verdict):
    endpoint.reply = reply
    assert json.loads(audit().stdout)["verdict"] == verdict


@pytest.mark.parametrize("status", [302, 401, 500])
def test_a_failed_request_is_an_error(endpoint, audit, status):
    endpoint.status = status
    done = audit()
    assert (done.exit_code, done.stdout) == (1, b"")
    assert str(status).encode() in done.stderr
    assert b"hush" not in done.stderr


def test_there_is_no_default_host(audit):
    assert b"set MODEL_BASE_URL" in audit(MODEL_BASE_URL="").stderr


def test_an_item_past_the_limit_is_not_sent(endpoint, audit, tmp_path):
    (tmp_path / "grade.py").write_bytes(b"#" * 400_001)
    assert (json.loads(audit().stdout)["verdict"], endpoint.requests) == ("abstain", [])


def test_the_protocol_names_what_the_adapter_needs():
    auditor = parse_toml((EXAMPLE / "protocol.toml").read_bytes(), Protocol, "protocol.toml").auditor
    assert (auditor.network, auditor.secrets) == (True, ("MODEL_BASE_URL", "MODEL_API_KEY"))
