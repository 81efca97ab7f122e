"""What to run, what it may see and use, and how it ended. Both back ends of the sandbox take the same description."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ams.records.protocol import Limits

INSIDE, MARKER = "AMS_IN_SANDBOX", "/.ams-sandbox"
OUTPUT_LIMIT = 1 << 20

Breach = Literal["too-much-memory", "too-many-processes", "too-much-disk"]
Ending = Literal["exited", "timeout", "too-much-output"] | Breach


@dataclass(frozen=True)
class Launch:
    """`shown` and `writable` map a path inside the sandbox to a path on this machine; `cwd` is an inside path.

    `hidden` folders stay out of sight even if they lie within the system's or Python's own.
    `python` is an interpreter on this machine, to stand in for the one that runs ams.
    `image` is a container image, to stand in for this machine's system and its Python.
    """

    command: Sequence[str]
    cwd: str
    shown: Mapping[str, Path] = field(default_factory=dict)
    writable: Mapping[str, Path] = field(default_factory=dict)
    hidden: Sequence[Path] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    timeout: float = 30
    output_limit: int = OUTPUT_LIMIT
    limits: Limits = field(default_factory=Limits)
    python: Path | None = None
    image: str | None = None


@dataclass(frozen=True)
class Execution:
    """`seconds` leaves out any time for which ams was suspended."""

    ending: Ending
    exit_code: int
    stdout: bytes
    stderr: bytes
    seconds: float = 0
