"""Check many Ed25519 signatures in other processes, while this one gets on with the rest.

Threads would not do: each signature is so short that they would spend their time waiting for the GIL.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO

from nacl.bindings import crypto_sign_open
from nacl.exceptions import CryptoError

from ams.errors import UnavailableError

# Below this many, starting a process costs more than it saves.
WORTH_A_PROCESS = 1500
# A number to know it by, a public key, and the signature followed by its message.
Claimed = tuple[int, bytes, bytes]


def _forged(claims: Sequence[Claimed]) -> list[int]:
    forged = []
    for number, public_key, signed in claims:
        try:
            crypto_sign_open(signed, public_key)
        except CryptoError:
            forged.append(number)
    return forged


class _Worker:
    def __init__(self) -> None:
        # -P keeps the working directory, which may be a stranger's registry, off the import path.
        line = [sys.executable, "-P", "-m", __name__]
        self.process = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.process.stdin
        self.pipe, self.feeder, self.sent = self.process.stdin, ThreadPoolExecutor(1), 0

    def add(self, claims: Sequence[Claimed]) -> None:
        self.sent += len(claims)
        self.feeder.submit(self.pipe.write, pickle.dumps(claims))

    def forged(self) -> list[int]:
        self.feeder.shutdown()
        checked, *forged = self.process.communicate()[0].split() or [b"-1"]
        if self.process.returncode or int(checked) != self.sent:
            raise UnavailableError(sys.executable, "a process that checks signatures did not finish", "Try again.")
        return list(map(int, forged))


class SignatureChecks:
    """No signature that was added is known to be good until `first_forged` has returned None."""

    def __init__(self, expected: int) -> None:
        self._workers = [_Worker() for _ in range(min(os.cpu_count() or 1, 4) if expected >= WORTH_A_PROCESS else 0)]
        self._forged: list[int] = []

    def add(self, claims: Sequence[Claimed]) -> None:
        for at, worker in enumerate(self._workers):
            worker.add(claims[at :: len(self._workers)])
        if not self._workers:
            self._forged += _forged(claims)

    def first_forged(self) -> int | None:
        """Wait for every check. Call it once."""
        return min([*self._forged, *(number for worker in self._workers for number in worker.forged())], default=None)


def _serve(requests: IO[bytes]) -> str:
    checked = 0
    forged: list[int] = []
    with suppress(EOFError):
        while True:
            claims = pickle.load(requests)
            checked, forged = checked + len(claims), [*forged, *_forged(claims)][:1]
    return " ".join(map(str, [checked, *forged]))


if __name__ == "__main__":
    sys.stdout.write(_serve(sys.stdin.buffer))
