"""The standard's pages: the text in force, our restatement, and each official version with its changes."""

import re
from collections.abc import Iterator
from textwrap import shorten
from typing import NamedTuple

from markupsafe import Markup

from ams.registry.recording.comments import TOPICS
from ams.registry.recording.standard import Edition, restatement, restatement_hash
from ams.registry.verifying.discussion import Thread
from ams.site import addresses
from ams.site.prose import difference, render_markdown
from ams.site.view import File, SiteView

_SECTION = re.compile(r"^## (.+)\n", re.MULTILINE)
_REQUIREMENT = re.compile(r"^### (\d+)\. (.+?)\n(.+?)^\*\*Publish:\*\* (.+?)\n\n", re.MULTILINE | re.DOTALL)


class Requirement(NamedTuple):
    number: int
    name: str
    text: Markup
    published: str
    threads: list[Thread]


class Section(NamedTuple):
    title: str
    anchor: str
    text: Markup
    requirements: list[Requirement]


class Row(NamedTuple):
    edition: Edition
    status: str
    summary: str


def standard_files(site: SiteView) -> Iterator[File]:
    # Every page of the standard shows the same comments, each with the version or requirement that it is on.
    threads = site.threads_on([*TOPICS, *site.state.standards])
    yield from _restatement_files(site, threads)
    rows = [
        Row(each, _status(each, site.editions[-1]), shorten(each.draft.body.changes, 300, placeholder="…"))
        for each in site.editions
    ]
    texts = [site.ledger.read(edition.draft.body.text).decode() for edition in site.editions]
    for place, (edition, status, _) in enumerate(rows):
        previous = site.editions[place - 1] if place else None
        values = {
            "edition": edition,
            "status": status,
            "text": texts[place],
            "threads": threads,
            "rows": rows[::-1],
            "latest": site.editions[-1],
            "previous": previous,
            "same_major": previous and previous.version.split(".")[0] == edition.version.split(".")[0],
            "changes": difference(texts[place - 1], texts[place]) if place else None,
        }
        title = f"The standard, version {edition.version}"
        yield site.page(addresses.page("standard", edition.version), title, "standard.md.j2", **values)
        if edition is site.editions[-1]:
            yield site.page(addresses.page("standard"), "The standard", "standard.md.j2", **values | {"previous": None})


def _status(edition: Edition, latest: Edition) -> str:
    return "final" if edition.final else "draft" if edition is latest else "superseded"


def _section(site: SiteView, title: str, text: str) -> Section:
    requirements = [
        Requirement(
            int(n), name, render_markdown(words), " ".join(shown.split()), site.threads_on([f"requirement-{n}"])
        )
        for n, name, words, shown in _REQUIREMENT.findall(text)
    ]
    return Section(title, title.lower().replace(" ", "-"), render_markdown(_REQUIREMENT.sub("", text)), requirements)


def _restatement_files(site: SiteView, threads: list[Thread]) -> Iterator[File]:
    text, digest = restatement(), restatement_hash()
    head, *parts = _SECTION.split(text)
    download = addresses.folder("standard", "ams-1-restatement.txt")
    yield download, text.encode()
    yield site.page(
        site.restatement,
        "The standard, restated",
        "restatement.md.j2",
        notice=" ".join(head.split("\n", 1)[1].split()),
        sections=[_section(site, *pair) for pair in zip(parts[::2], parts[1::2], strict=True)],
        digest=digest,
        download=download,
        other_wordings=site.discussion.cosigners(*(each for each in site.discussion.restatements if each != digest)),
        threads=threads,
    )
