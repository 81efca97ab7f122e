"""Make a site's pages, badges and downloads again from its verified ledger, and compare them with those it serves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

import msgspec

from ams.errors import BadInputError, CheckFailedError
from ams.formats.disk import read_file
from ams.records import kinds as k
from ams.registry.storing.source import Folder, Site
from ams.registry.verifying.verify import Verified
from ams.site import addresses
from ams.site.integrity.build_record import ADDRESS, BuildRecord, generator
from ams.tlog.trust import Trust

_REMEDY = "Do not rely on the site's pages, and tell the publisher. The ledger itself verifies."
_FRONT_PAGE = "index.html"


@dataclass
class SiteCheck:
    """`compared` counts the files that were found to be what the ledger gives."""

    compared: int = 0
    not_checked: list[str] = field(default_factory=list)


def check_site(verified: Verified) -> SiteCheck:
    """Raises CheckFailedError at a file that differs."""
    source = verified.ledger.source
    assert isinstance(source, Folder | Site), "a whole ledger comes from a folder or a site"
    if (data := next(_fetched(source, [ADDRESS]))) is None:
        return SiteCheck(0, ["any page. To check a site that ams 0.2.0 or later built, name its own folder or URL"])
    try:
        record = msgspec.json.decode(data, type=BuildRecord)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return SiteCheck(0, [f"any page, since this ams cannot read {ADDRESS}"])
    if record.entries != (size := len(verified.ledger.entries)):
        return SiteCheck(0, [f"any page, since they were built from {record.entries:,} entries and it has {size:,}"])
    return compare_files(source, expected_files(verified, record, _where(source, ADDRESS)), record)


def expected_files(verified: Verified, record: BuildRecord, where: str) -> dict[str, str]:
    """Address -> the digest of a page, or the SHA-256 of any other file."""
    from ams.site.integrity.digest import claimed_digest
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
            expected[_FRONT_PAGE] = claimed_digest(content.decode()) or ""
        elif addresses.is_page_source(path):
            expected[path.removesuffix(".md") + ".html"] = claimed_digest(html_in(content.decode())) or ""
        elif f"/{THEME}/" not in path and path != ADDRESS:
            expected[path] = sha256(content).hexdigest()
    return expected


def compare_files(source: Folder | Site, expected: dict[str, str], record: BuildRecord) -> SiteCheck:
    from ams.site.integrity.digest import claimed_digest

    check = SiteCheck(0, ["the theme around the pages, and any page that the publisher added"])
    if not (same_generator := record.generator == generator()):
        check.not_checked.insert(
            0,
            f"whether the pages, badges and downloads follow from the ledger, since {record.generator} built them and "
            f"this is {generator()}. Each page was only held to its own digest, which shows damage and nothing more",
        )
        expected = {address: "" for address in expected if address.endswith(".html")}
    for (address, digest), data in zip(expected.items(), _fetched(source, list(expected)), strict=True):
        if data is not None and not digest:
            digest = claimed_digest(data.decode(errors="replace")) or ""
        if (found := _digest(address, data)) != digest and isinstance(source, Site):  # A cache may hold an old one.
            found = _digest(address, data := source.fetch(address, past_caches=True))
        if found is None and not same_generator:
            continue
        if found is None and address == _FRONT_PAGE:
            check.not_checked.append("the front page, which is the publisher's own")
        elif found != digest:
            cause = "it is missing" if data is None else "it does not show what the ledger says: it has been changed"
            raise CheckFailedError(_where(source, address), cause, _REMEDY)
        else:
            check.compared += same_generator
    return check


def _digest(address: str, data: bytes | None) -> str | None:
    from ams.site.integrity.digest import digest_of

    if data is None:
        return None
    return digest_of(data.decode(errors="replace")) if address.endswith(".html") else sha256(data).hexdigest()


def _where(source: Folder | Site, address: str) -> str:
    return f"{source.url if isinstance(source, Site) else source.ledger.parent}/{address}"


def _fetched(source: Folder | Site, paths: Sequence[str]) -> Iterator[bytes | None]:
    if isinstance(source, Site):
        return source.fetch_all(paths)
    files = (source.ledger.parent / path for path in paths)
    return (read_file(file) if file.is_file() else None for file in files)
