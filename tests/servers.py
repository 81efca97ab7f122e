"""Outside parties on loopback: a real `openssl ts` authority, and a beacon with a key of its own."""

import json
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from ams.tlog.beacon import DOMAIN, Chain
from tests.needs import need

_OPENSSL = """
[req]
distinguished_name = names
[names]
[root]
basicConstraints = critical,CA:TRUE
keyUsage = critical,keyCertSign
[leaf]
extendedKeyUsage = critical,timeStamping
[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = leaf.pem
signer_key = leaf.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
accuracy = secs:1
ess_cert_id_alg = sha256
"""


@contextmanager
def serving(answer):
    """Serve `answer(path, body) -> (status, bytes or an iterator of bytes)`, and yield the address."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            status, body = answer(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            if status == 302:
                self.send_header("Location", body.decode())
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

        do_GET = do_POST = respond

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *arguments: None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def serving_folder(folder):
    def answer(path, _):
        file = folder / path.lstrip("/")
        return (200, file.read_bytes()) if file.is_file() else (404, b"")

    return serving(answer)


class Authority:
    def __init__(self, folder):
        need(shutil.which("openssl"), "openssl")
        self.folder, self.root, self._lock = folder, folder / "root.pem", threading.Lock()
        (folder / "openssl.cnf").write_text(_OPENSSL)
        (folder / "serial").write_text("01\n")
        new = "req -config openssl.cnf -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30"
        self._openssl(f"{new} -subj /CN=root -extensions root -keyout root.key -out root.pem")
        self._openssl(
            f"{new} -subj /CN=leaf -extensions leaf -keyout leaf.key -out leaf.pem -CA root.pem -CAkey root.key"
        )

    def _openssl(self, words):
        return subprocess.run(["openssl", *words.split()], cwd=self.folder, check=True, capture_output=True).stdout

    def answer(self, path, request):
        with self._lock:
            (self.folder / "query").write_bytes(request)
            return 200, self._openssl("ts -reply -config openssl.cnf -queryfile query -chain root.pem")


class Beacon:
    """It signs any round at once, so that a test need not wait for one."""

    def __init__(self, secret=7):
        self._secret = Scalar(secret)
        key = bytes((G2Point() * self._secret).to_compressed_bytes()).hex()
        self.chain = Chain(key, int(time.time()) - 1000, 1)

    def signature(self, number):
        point = G1Point.hash_to_curve(sha256(number.to_bytes(8)).digest(), DOMAIN) * self._secret
        return bytes(point.to_compressed_bytes()).hex()

    def answer(self, path, _):
        asked = path.rpartition("/")[2]
        number = self.chain.first_round_after(time.time()) - 1 if asked == "latest" else int(asked)
        return 200, json.dumps({"round": number, "signature": self.signature(number)}).encode()
