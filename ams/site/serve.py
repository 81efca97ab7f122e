"""Preview a built site, on loopback only."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ams.errors import UnavailableError


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        # The ledger's files have no extension, and a browser must not guess that one is a page.
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """A preview has no use for an access log."""


def preview_server(folder: Path, port: int) -> ThreadingHTTPServer:
    """Port 0 takes any that is free."""
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise UnavailableError(
            f"port {port}", f"it cannot be used ({error.strerror})", "Choose another --port."
        ) from None
