"""ams.toml, the publisher's own settings, and the verifier's trust file. No verdict ever rests on ams.toml."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from ams.errors import BadInputError
from ams.formats.disk import read_file
from ams.formats.toml import parse_toml
from ams.records.base import Line, Record, Text
from ams.records.kinds import Calendar
from ams.tlog.beacon import QUICKNET, QUICKNET_URL, Chain
from ams.tlog.encoding import FormatError
from ams.tlog.identity import PublicIdentity, parse_vkey
from ams.tlog.trust import PINNED_AUTHORITIES, Trust, pinned_roots


class Authority(Record, frozen=True):
    """One of the pinned authorities by `name` alone, or any other with its `url` and the path of its `root`."""

    name: Line
    url: str = ""
    root: str = ""

    def address(self) -> str:
        return self.url or PINNED_AUTHORITIES[self.name].url

    def root_pem(self, folder: Path) -> bytes:
        return read_file(folder / self.root if self.root else PINNED_AUTHORITIES[self.name].root, 1 << 20)


class Beacon(Record, frozen=True):
    """`lead` is how many seconds after a registration its round comes: time enough for the stamp."""

    url: str = QUICKNET_URL
    chain: Chain = QUICKNET
    lead: Annotated[int, Meta(ge=1, le=31_536_000)] = 90
    enabled: bool = True


class Witness(Record, frozen=True):
    url: str
    identity: str


class Settings(Record, frozen=True):
    title: Text = ""
    url: Text = ""
    contact: Text = ""
    repository: Text = ""
    tool: Text = ""
    timeout: Annotated[float, Meta(gt=0, le=600)] = 10
    not_secret: tuple[Line, ...] = ()
    github_limits: bool = True
    authorities: tuple[Authority, ...] = tuple(map(Authority, PINNED_AUTHORITIES))
    beacon: Beacon = Beacon()
    witnesses: tuple[Witness, ...] = ()
    calendar: Calendar = Calendar()

    def __post_init__(self) -> None:
        for authority in self.authorities:
            if authority.name not in PINNED_AUTHORITIES and not (authority.url and authority.root):
                raise ValueError(f"the authority {authority.name} needs a `url` and a `root`")
        for witness in self.witnesses:
            parse_vkey(witness.identity)


def read_settings(registry: Path) -> Settings:
    path = registry / "ams.toml"
    return parse_toml(read_file(path), Settings, path) if path.is_file() else Settings()


class _TrustFile(Record, frozen=True):
    pinned: bool = True
    authorities: dict[str, str] = {}
    beacons: dict[str, Chain] = {}
    witnesses: dict[str, str] = {}
    identities: dict[str, str] = {}
    publishers: dict[str, str] = {}


def public_identity(vkey: str, where: object) -> PublicIdentity:
    try:
        return parse_vkey(vkey.strip())
    except FormatError as error:
        raise BadInputError(where, str(error), "Copy the whole line that `ams identity show` prints.") from None


def read_trust(path: Path | None) -> Trust:
    if path is None:
        return Trust()
    from ams.tlog.timestamp import load_certificates

    given = parse_toml(read_file(path), _TrustFile, path)
    roots = {name: read_file(path.parent / root, 1 << 20) for name, root in given.authorities.items()}
    for name, pem in roots.items():
        try:
            load_certificates(pem)
        except FormatError as error:
            raise BadInputError(path.parent / given.authorities[name], str(error), "Name the root's PEM.") from None

    def fingerprint(text: str) -> str:
        return text if text.startswith("SHA256:") else public_identity(text, path).fingerprint

    return Trust(
        authorities=(pinned_roots() if given.pinned else {}) | roots,
        beacons={**(Trust().beacons if given.pinned else {}), **{chain: name for name, chain in given.beacons.items()}},
        witnesses={fingerprint(text): name for name, text in given.witnesses.items()},
        identities={fingerprint(text): name for name, text in given.identities.items()},
        publishers={origin: fingerprint(text) for origin, text in given.publishers.items()},
    )
