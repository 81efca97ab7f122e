"""What every page may draw on: one verified ledger, indexed, and the way to turn a template into a file."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import PurePosixPath
from textwrap import shorten
from typing import Any, Protocol, TypeVar

from markupsafe import Markup

from ams.errors import BadInputError
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.recording.corrections import Case, cases
from ams.registry.recording.standard import editions
from ams.registry.storing.settings import Settings
from ams.registry.verifying.claims import moment
from ams.registry.verifying.discussion import Discussion, Thread
from ams.registry.verifying.verify import Verified
from ams.scoring import display
from ams.site import addresses
from ams.site.environment import render, with_code
from ams.site.integrity.digest import with_digest
from ams.site.page_source import page_source
from ams.tlog.identity import fingerprint

T = TypeVar("T")
File = tuple[str, bytes]  # Its path under docs/, and its content.
_SITE_URL = re.compile(r"https?://[A-Za-z0-9._~:/%-]+")
_HARMLESS_SUFFIXES = (".csv", ".json", ".md", ".pdf", ".toml", ".txt", ".xlsx", ".zip")


def in_pages(rows: Sequence[T], size: int) -> list[Sequence[T]]:
    """At least one page, so that the navigation always has somewhere to go."""
    return [rows[start : start + size] for start in range(0, max(len(rows), 1), size)]


def _link(root: str, address: str) -> Markup:
    return Markup(root + address)


def _day(time: datetime) -> Markup:
    return Markup(f"<time>{time.astimezone(UTC):%Y-%m-%d}</time>")


def _saved_as(stem: str, file_name: str) -> str:
    suffix = PurePosixPath(file_name).suffix.lower()
    return stem + suffix if suffix in _HARMLESS_SUFFIXES else stem


class HasFiles(Protocol):
    @property
    def known_files(self) -> Sequence[tuple[str, str, int]]:
        """Each file's SHA-256, what it is, and the position of the entry that holds that hash."""


class SiteView:
    def __init__(self, verified: Verified, settings: Settings, at: datetime) -> None:
        if settings.url and not _SITE_URL.fullmatch(settings.url):
            raise BadInputError(
                "ams.toml", "`url` is not a site's address", "Write it like https://example.org/audits/."
            )
        self.verified, self.ledger, self.state, self.at = verified, verified.ledger, verified.ledger.state, at
        self.title = settings.title or self.state.origin
        self.url = settings.url and settings.url.rstrip("/") + "/"
        self.settings = settings
        self.calendar, self.tool = settings.calendar, settings.tool
        self.size, self.not_recomputed = len(self.ledger.entries), len(verified.unchecked)
        self.publisher = fingerprint(self.state.publisher)
        self.opening: k.Open = self.state.opening.body
        self.closing = self.state.all(k.Close)[-1] if self.state.closed else None
        self.editions = editions(self.state)
        self.restatement = addresses.page("standard", "restatement") if self.editions else addresses.page("standard")
        self.discussion = Discussion(self.ledger)
        self._comment_places = {comment: place for place, comment in enumerate(self.discussion.threads)}
        self.cases = cases(self.state)
        self._cases_about: dict[str | None, list[Case]] = defaultdict(list)
        for case in self.cases:
            self._cases_about[case.body.about].append(case)

    @property
    def corrections_summary(self) -> str:
        late = sum("late" in case.standing(self.at) for case in self.cases)
        return f"{len(self.cases):,} logged, {sum(not case.body.fixed for case in self.cases):,} open, {late:,} late."

    def cases_about(self, entries: Iterable[Entry[k.Body]]) -> list[Case]:
        found = [case for entry in entries for case in self._cases_about.get(entry.id, ())]
        return sorted(found, key=lambda case: case.number)

    def threads_on(self, topics: Iterable[str]) -> list[Thread]:
        found = [thread for topic in topics for thread in self.discussion.on.get(topic, ())]
        return sorted(found, key=lambda thread: thread.entry.index)

    def topic_name(self, on: str) -> str:
        if not (entry := self.state.entries.get(on)):
            return "the standard" if on == "standard" else on.replace("-", " ")
        if isinstance(entry.body, k.Register):
            return f"the {'amended ' * bool(entry.body.amends)}plan of {entry.body.study}"
        if isinstance(entry.body, k.Result | k.Scored | k.Observe | k.Grade):
            return f"the result of {entry.body.study}"
        if isinstance(entry.body, k.StudyBody):
            return f"entry {entry.index} ({entry.body.kind}) of {entry.body.study}"
        if isinstance(entry.body, k.Standard):
            return f"version {entry.body.version} of the standard"
        return self.ledger.place(entry)

    def topic_address(self, on: str) -> str:
        if not (entry := self.state.entries.get(on)):
            if on == "standard":
                return addresses.page("standard")
            return f"{self.restatement}#{on}"
        return self.address_of(entry) or addresses.entry(entry.index)

    def address_of(self, entry: Entry[k.Body]) -> str | None:
        """The page that shows more of an entry than the ledger's page does."""
        match body := entry.body:
            case k.Scored() | k.Grade() | k.Replay() | k.Repaired() | k.Output():
                return addresses.error_rates(body.study)
            case k.Observe():
                return addresses.findings(body.study)
            case k.Freeze() if self.state.users.get(self.state.keys[body.name][0]):
                return addresses.key(body.name)
            case k.StudyBody():
                return addresses.preregistration(body.study)
            case k.Standard():
                return addresses.page("standard", body.version)
            case k.Comment():
                return self.comment_address(self.discussion.threads[entry.id])
            case k.Correction():
                return f"{addresses.page('corrections')}#{'log' if body.updates else f'correction-{entry.index}'}"
        return None

    def comment_address(self, thread: Thread) -> str:
        number = self._comment_places[thread.entry.id] // addresses.COMMENTS_PER_PAGE
        return f"{addresses.page(*addresses.numbered('comments', number))}#comment-{thread.entry.index}"

    def render(self, template: str, root: str = "", /, **values: object) -> Markup:
        """`root` leads from the page to the site's root."""
        helpers: dict[str, object] = {"to": partial(_link, root), "day": _day, "moment": moment, "saved_as": _saved_as}
        helpers["with_code"] = with_code
        return render(template, site=self, at=addresses, display=display, **helpers, **values)

    @cached_property
    def notices(self) -> list[tuple[str, str]]:
        """What a reader of any page should know of the whole registry: in a word or two, and in full."""
        offline = "This registry is offline: it has no independent time, so its dates rest on the publisher's word."
        notices = [(shorten(self.opening.notice, 50, placeholder="…"), self.opening.notice)] * bool(self.opening.notice)
        notices += [("no independent time", offline)] * self.opening.offline
        if closing := self.closing:
            said = f"This ledger was closed on {closing.time:%Y-%m-%d} and takes no more entries: {closing.body.reason}"
            notices.append(("closed", said))
        return notices

    def checked(self, template: str, root: str, about: "HasFiles | None", values: dict[str, object]) -> str:
        """A page with its check: the digest of what it shows, and what the browser needs to tie that to the ledger."""
        head = {"origin": self.state.origin, "publisher": self.state.publisher, "size": self.size}
        facts = head | {"tree": self._tree, "root": root, "files": about.known_files if about else []}
        return with_digest(str(self.render(template, root, facts=json.dumps(facts), has_files=bool(about), **values)))

    @cached_property
    def _tree(self) -> str:
        return self.ledger.checkpoint.root.hex()

    def page(
        self,
        address: str,
        title: str,
        template: str,
        /,
        **values: Any,
    ) -> File:
        """`title` is built from constants and validated names alone: the theme un-escapes it.

        A file that a reader drops on the page is matched against those of the value `about`, and the value
        `head` goes into the page's head.
        """
        about, head = values.pop("about", None), values.pop("head", "")
        html = self.checked(template, "../" * address.count("/"), about, values)
        return address.removesuffix(".html") + ".md", page_source(title, head, html)

    def paged(self, section: str, title: str, rows: Sequence[object], size: int, /, **values: object) -> Iterator[File]:
        pages = in_pages(rows, size)
        links = [addresses.page(*addresses.numbered(section, number)) for number in range(len(pages))]
        for number, some in enumerate(pages):
            yield self.page(links[number], title, f"{section}.md.j2", rows=some, pages=links, number=number, **values)
