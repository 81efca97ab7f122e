"""The standard's pages: the text in force, our restatement, and each official version with its changes."""

from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice

from ams.registry.comments import TOPICS
from ams.site import addresses
from ams.site.view import File, SiteView


def difference(old: str, new: str) -> list[tuple[str, str]]:
    """Lines of a unified diff, as (mark, text); the mark "@" parts two distant changes."""
    lines = unified_diff(old.split("\n"), new.split("\n"), lineterm="", n=2)
    return [(line[0], line[1:]) for line in islice(lines, 3, None)]


def standard_files(site: SiteView) -> Iterator[File]:
    texts = [site.ledger.read(edition.draft.body.text).decode() for edition in site.editions]
    threads = site.threads_on([*TOPICS, *site.state.standards])
    yield site.page(site.restatement, "The standard, restated", "restatement.md.j2", threads=threads)
    if site.editions:
        latest = {"edition": site.editions[-1], "text": texts[-1], "previous": None}
        yield site.page(addresses.page("standard"), "The standard", "standard.md.j2", threads=threads, **latest)
    for place, edition in enumerate(site.editions):
        yield site.page(
            addresses.page("standard", edition.version),
            f"The standard, version {edition.version}",
            "standard.md.j2",
            edition=edition,
            text=texts[place],
            threads=site.threads_on(entry.id for entry in edition.entries),
            previous=site.editions[place - 1] if place else None,
            changes=difference(texts[place - 1], texts[place]) if place else None,
        )
