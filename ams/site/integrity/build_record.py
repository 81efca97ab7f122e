"""generated/build.json: what, beside the ledger, a verifier needs to make a site's pages again."""

from datetime import datetime
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import msgspec

import ams
from ams.records.kinds import Calendar
from ams.registry.storing.settings import Settings
from ams.site import addresses
from ams.tlog.checkpoint import Checkpoint

ADDRESS = addresses.folder("build.json")
_PACKAGES = ("site", "registry", "formats", "scoring", "records")
_LIBRARIES = ("markdown-it-py", "mdit-py-plugins", "nh3")


class BuildRecord(msgspec.Struct, frozen=True):
    """`generator` changes with any code that could change a page."""

    generator: str
    built: Annotated[datetime, msgspec.Meta(tz=True)]
    entries: int
    tree: str
    title: str = ""
    url: str = ""
    tool: str = ""
    contact: str = ""
    repository: str = ""
    calendar: Calendar = Calendar()

    @classmethod
    def of(cls, settings: Settings, built: datetime, head: Checkpoint) -> "BuildRecord":
        return cls(
            generator(),
            built,
            head.size,
            head.root.hex(),
            **{name: getattr(settings, name) for name in cls.__struct_fields__[4:]},
        )

    @property
    def settings(self) -> Settings:
        """Those that pages show. The rest of ams.toml stays off the site."""
        return Settings(**{name: getattr(self, name) for name in self.__struct_fields__[4:]})


@cache
def generator() -> str:
    root, digest = Path(ams.__file__).parent, sha256(" ".join(map(version, _LIBRARIES)).encode())
    for package in _PACKAGES:
        for file in sorted((root / package).rglob("*")):
            if file.suffix in (".py", ".j2", ".js", ".css", ".md"):
                digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return f"ams {ams.__version__} ({digest.hexdigest()[:12]})"
