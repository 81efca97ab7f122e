"""HTTP under limits of time and size. With AMS_LOOPBACK_ONLY set, no request leaves this machine."""

import os
import threading
from concurrent.futures import Future
from http.client import HTTPException
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import BaseHandler, ProxyHandler, Request, build_opener

from ams.errors import UnavailableError

ANSWER_LIMIT = 1 << 20


class Answer(NamedTuple):
    status: int
    body: bytes


def _on_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost")


class _Guard(BaseHandler):
    """Sees every request, redirected ones too."""

    handler_order = 0

    def default_open(self, request: Request) -> None:
        if request.type not in ("http", "https"):
            raise ValueError("only http and https addresses are allowed")
        if os.environ.get("AMS_LOOPBACK_ONLY") and not _on_loopback(request.full_url):
            raise ValueError("AMS_LOOPBACK_ONLY is set, and this address is not on this machine")


def fetch(
    url: str, *, timeout: float, limit: int = ANSWER_LIMIT, body: bytes | None = None, content_type: str = ""
) -> Answer:
    """GET, or POST a body. `timeout` covers the whole exchange, so a server cannot drip bytes for ever."""
    answer: Future[Answer] = Future()

    def exchange() -> None:
        try:
            headers = {"User-Agent": "ams"} | ({"Content-Type": content_type} if content_type else {})
            opener = build_opener(_Guard, ProxyHandler({} if _on_loopback(url) else None))
            try:
                response = opener.open(Request(url, body, headers), timeout=timeout)
            except HTTPError as refusal:
                response = refusal
            with response:
                answer.set_result(Answer(response.status, response.read(limit + 1)))
        except (OSError, ValueError, HTTPException) as error:
            answer.set_exception(error)

    threading.Thread(target=exchange, daemon=True).start()
    try:
        status, content = answer.result(timeout)
    except TimeoutError:
        raise UnavailableError(url, f"no whole answer came within {timeout:g} s", "Try again later.") from None
    except (OSError, ValueError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise UnavailableError(url, f"the request failed ({cause})", "Check the address and the network.") from None
    if len(content) > limit:
        raise UnavailableError(url, f"the answer is longer than {limit:,} bytes", "Check the address.")
    return Answer(status, content)
