"""HTTP under limits of time and size. With AMS_LOOPBACK_ONLY set, no request leaves this machine."""

import os
import random
import threading
from concurrent.futures import Future
from functools import cache
from time import sleep
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, SSLError

from ams.errors import UnavailableError

ANSWER_LIMIT = 1 << 20
CONNECTIONS = 32
MAX_REDIRECTS = 10
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 30
_PASSING_TROUBLE = (408, 429, 500, 502, 503, 504)
_NO_RETRIES = urllib3.Retry(False)


class Answer(NamedTuple):
    """A whole answer, whatever its status."""

    status: int
    body: bytes


def fetch(
    url: str,
    *,
    timeout: float,
    limit: int = ANSWER_LIMIT,
    body: bytes | None = None,
    content_type: str = "",
    retries: int = 2,
    fresh: bool = False,
) -> Answer:
    """GET, or POST a body. A broken connection or a busy server is tried again, after longer and longer pauses.

    `timeout` covers a whole exchange, so a server cannot drip bytes for ever. `fresh` asks caches to stand aside.
    """
    headers = {"User-Agent": "ams", "Accept-Encoding": "gzip"}
    headers |= ({"Content-Type": content_type} if content_type else {}) | (
        {"Cache-Control": "no-cache"} if fresh else {}
    )
    for tried in range(retries + 1):
        exchange: Future[tuple[Answer, float]] = Future()
        threading.Thread(target=_exchange, args=(exchange, url, headers, body, timeout, limit), daemon=True).start()
        try:
            answer, asked_to_wait = exchange.result(timeout)
        except TimeoutError:
            raise UnavailableError(url, f"no whole answer came within {timeout:g} s", "Try again later.") from None
        except (HTTPError, OSError, ValueError) as error:
            if tried == retries or isinstance(error, ValueError | SSLError):
                remedy = "Check the address and the network, and try again."
                raise UnavailableError(url, f"the request failed ({_root_cause(error)})", remedy) from None
            asked_to_wait = 0
        else:
            if tried == retries or answer.status not in _PASSING_TROUBLE:
                break
        sleep(min(max(asked_to_wait, FIRST_PAUSE * 2**tried * random.uniform(1, 1.5)), LONGEST_PAUSE))
    if len(answer.body) > limit:
        raise UnavailableError(url, f"the answer is longer than {limit:,} bytes", "Check the address.")
    return answer


def _exchange(
    result: "Future[tuple[Answer, float]]",
    url: str,
    headers: dict[str, str],
    body: bytes | None,
    timeout: float,
    limit: int,
) -> None:
    """Gives the answer, and how many seconds the server asks us to wait. Each redirect passes `_pool_for`."""
    try:
        for _ in range(MAX_REDIRECTS):
            method = "GET" if body is None else "POST"
            response = _pool_for(url).urlopen(
                method,
                url,
                False,
                body=body,
                headers=headers,
                timeout=timeout + 1,
                retries=False,
                preload_content=False,
            )
            content = bytearray()
            for chunk in response.stream(1 << 16):
                content += chunk
                if len(content) > limit:
                    response.close()
                    break
            response.release_conn()
            if not (location := response.get_redirect_location()):
                wait = _NO_RETRIES.get_retry_after(response) if response.status in _PASSING_TROUBLE else 0
                result.set_result((Answer(response.status, bytes(content)), wait or 0))
                return
            url = urljoin(url, location)
        raise ValueError("it redirects without end")
    except Exception as error:
        result.set_exception(error)


def _pool_for(url: str) -> urllib3.PoolManager:
    parts = urllib3.util.parse_url(url)
    if parts.scheme not in ("http", "https"):
        raise ValueError("only http and https addresses are allowed")
    if parts.host in ("127.0.0.1", "[::1]", "localhost"):
        return _pool(None)
    if os.environ.get("AMS_LOOPBACK_ONLY"):
        raise ValueError("AMS_LOOPBACK_ONLY is set, and this address is not on this machine")
    return _pool(None if proxy_bypass(parts.host or "") else getproxies().get(parts.scheme))


@cache
def _pool(proxy: str | None) -> urllib3.PoolManager:
    if proxy is None:
        return urllib3.PoolManager(maxsize=CONNECTIONS)
    parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=unquote(parts.netloc.rpartition("@")[0]) or None)
    return urllib3.ProxyManager(parts.geturl(), maxsize=CONNECTIONS, proxy_headers=login)


def _root_cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return str(error)
