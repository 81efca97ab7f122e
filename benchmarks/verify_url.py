"""python benchmarks/verify_url.py [OTHER_AMS]: `ams verify URL` of 10,000 entries, with 50 ms added to each request.

OTHER_AMS is the `ams` of another release, to compare with.
"""

import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from timing import AMS, scratch, timed

ENTRIES, DELAY = 10_000, 0.05


class Handler(SimpleHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        time.sleep(DELAY)
        file = Path(self.translate_path(self.path))
        self.server.served.append((self.client_address, file.stat().st_size if file.is_file() else 0))
        super().do_GET()

    def log_message(self, *arguments):
        pass


class Host(ThreadingHTTPServer):
    request_queue_size = 128


def measure(host, label, *ams):
    host.served = []
    seconds = timed(*ams, "verify", f"http://127.0.0.1:{host.server_port}/", cwd=host.folder).seconds
    size, connections = sum(size for _, size in host.served), len(dict(host.served))
    print(f"{label}: {seconds:.1f} s, {len(host.served):,} requests on {connections:,} connections, {size:,} bytes")
    return seconds, size


if __name__ == "__main__":
    with scratch() as folder:
        # Made by the other release, since a newer one reads what an older one stored, and not the reverse.
        maker = Path(sys.argv[1]).with_name("python") if sys.argv[1:] else sys.executable
        script = Path(sys.argv[1]).parents[2] / "benchmarks" if sys.argv[1:] else Path(__file__).parent
        timed(maker, script / "make_registry.py", ENTRIES, folder / "registry", cwd=folder)
        host = Host(("127.0.0.1", 0), partial(Handler, directory=folder / "registry"))
        host.folder = folder
        threading.Thread(target=host.serve_forever, daemon=True).start()
        first, size = measure(host, "first", *AMS)
        print(f"  a repeat fetches {measure(host, 'repeat', *AMS)[1] / size:.1%} of the bytes")
        if sys.argv[1:]:
            print(f"  the first is {measure(host, 'other', sys.argv[1])[0] / first:.1f} times as fast")
