"""Make a site's pages, badges and downloads again from its verified ledger, and compare them with those it serves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

import msgspec

from ams.errors import BadInputError, CheckFailedError
from ams.formats.disk import read_file
from ams.records import kinds as k
from ams.registry.storing.source import Folder, Site
from ams.registry.verifying.verify import Verified
from ams.site import addresses
from ams.site.integrity.build_record import ADDRESS, BuildRecord, generator
from ams.tlog.trust import Trust

_REMEDY = "Do not rely on the site's pages. The ledger itself verifies, so its publisher can build them again."
_FRONT_PAGE = "index.html"


@dataclass
class SiteCheck:
    """`compared` counts the files that were found to be what the ledger gives."""

    compared: int = 0
    not_checked: list[str] = field(default_factory=list)


def check_site(verified: Verified) -> SiteCheck:
    """Of the site that the ledger is part of, or a registry's site/. Raises CheckFailedError at a difference."""
    source, head = verified.ledger.source, verified.ledger.checkpoint
    assert isinstance(source, Folder | Site), "a whole ledger comes from a folder or a site"
    site = source if isinstance(source, Site) else source.ledger.parent
    if isinstance(site, Path) and not (site / ADDRESS).is_file():
        site /= "site"
    if (data := next(_fetched(site, [ADDRESS]))) is None:
        return SiteCheck(0, ["any page, since there is no site here that ams 0.2.0 or later built"])
    try:
        record = msgspec.json.decode(data, type=BuildRecord)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return SiteCheck(0, [f"any page, since this ams cannot read {ADDRESS}"])
    if (record.entries, record.tree) != (head.size, head.root.hex()):
        return SiteCheck(
            0, [f"any page, since they were built from another state of the ledger, of {record.entries:,} entries"]
        )
    return compare_files(site, expected_files(verified, record, _where(site, ADDRESS)), record)


def expected_files(verified: Verified, record: BuildRecord, where: str) -> dict[str, bytes]:
    """Address -> the generated part of a page, or the whole of any other file."""
    from ams.site.page_source import html_in
    from ams.site.pages import HOME_TEMPLATE, THEME, site_files
    from ams.site.view import SiteView

    if verified.trust != Trust():  # Pages count only the parties that ams pins, whoever the verifier trusts.
        verified = replace(verified, trust=Trust(), vouches=[])
        verified.check(each for each in verified.ledger.entries if isinstance(each.body, k.Stamp | k.Witnessed))
    try:
        site = SiteView(replace(verified, seen_before=None), record.settings, record.built)
    except (BadInputError, ValueError) as error:
        raise CheckFailedError(where, f"no site can be built with these settings ({error})", _REMEDY) from None
    expected = {}
    for path, content in site_files(site):
        if path == HOME_TEMPLATE:
            expected[_FRONT_PAGE] = content
        elif addresses.is_page_source(path):
            expected[path.removesuffix(".md") + ".html"] = html_in(content.decode()).encode()
        elif f"/{THEME}/" not in path and path != ADDRESS:
            expected[path] = content
    return expected


def compare_files(site: Path | Site, expected: dict[str, bytes], record: BuildRecord) -> SiteCheck:
    check = SiteCheck(0, ["the theme around the pages, and any page that the publisher added"])
    if record.generator != generator():
        _hold_to_own_digests(site, [address for address in expected if address.endswith(".html")])
        why = (
            f"whether the pages, badges and downloads follow from the ledger, since {record.generator} built them and "
            f"this is {generator()}. Each page was only held to its own digest, which shows damage and nothing more"
        )
        return SiteCheck(0, [why, *check.not_checked])
    for (address, wanted), data in zip(expected.items(), _fetched(site, list(expected)), strict=True):
        if address == _FRONT_PAGE and not (data and _shown(address, data)):
            check.not_checked.append("the front page, which is the publisher's own")
            continue
        cause = _difference(address, wanted, data)
        if cause and isinstance(site, Site):  # A cache may hold an old copy.
            cause = _difference(address, wanted, site.fetch(address, past_caches=True))
        if cause:
            raise CheckFailedError(_where(site, address), cause, _REMEDY)
        check.compared += 1
    return check


def _hold_to_own_digests(site: Path | Site, pages: list[str]) -> None:
    from ams.site.integrity.digest import claimed_digest, digest_of

    for address, data in zip(pages, _fetched(site, pages), strict=True):
        html = (data or b"").decode(errors="replace")
        if (claimed := claimed_digest(html)) and claimed != digest_of(html):
            raise CheckFailedError(_where(site, address), "it has been changed since it was built", _REMEDY)


def _shown(address: str, data: bytes) -> list[str]:
    from ams.site.integrity.digest import pieces_of

    text = data.decode(errors="backslashreplace")
    # No script has run on a file, so even what scripts fill in must be as it was built.
    return pieces_of(text, with_live=True) if address.endswith(".html") else text.split("\n")


def _difference(address: str, wanted: bytes, data: bytes | None) -> str | None:
    if data is None:
        return "it is missing"
    if data == wanted or (address.endswith(".html") and _shown(address, data) == _shown(address, wanted)):
        return None
    pairs = zip_longest(_shown(address, data), _shown(address, wanted), fillvalue="")
    found, right = next(((found, right) for found, right in pairs if found != right), ("", ""))
    alike = next((at for at, (ours, theirs) in enumerate(zip_longest(found, right)) if ours != theirs), 0)
    around = slice(max(alike - 40, 0), alike + 60)
    return f"it has been changed: it has {found[around]!r} where the ledger gives {right[around]!r}"


def _where(site: Path | Site, address: str) -> str:
    return f"{site.url if isinstance(site, Site) else site}/{address}"


def _fetched(site: Path | Site, paths: Sequence[str]) -> Iterator[bytes | None]:
    if isinstance(site, Site):
        return site.fetch_all(paths)
    return (read_file(site / path) if (site / path).is_file() else None for path in paths)
