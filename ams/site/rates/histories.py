"""One page for each auditor: its versions over time, and a badge whose address stays while it follows the latest."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256

from ams.registry.verifying.auditors import plain_name
from ams.site import addresses
from ams.site.rates.badge import badge
from ams.site.rates.downloads import Download
from ams.site.rates.measurement import Measurement
from ams.site.view import File


class AuditorHistory:
    """`studies` is newest first."""

    def __init__(self, studies: Sequence[Measurement]) -> None:
        self.studies, self.name = studies, studies[-1].protocol.auditor.name
        self.slug = "-".join(re.findall(r"[a-z0-9]+", self.name.lower()))
        if not (self.name.isascii() and 0 < len(self.slug) <= 64):  # Otherwise two names could share a slug.
            self.slug = f"{self.slug[:40]}~{sha256(plain_name(self.name).encode()).hexdigest()[:12]}"
        self.address = addresses.of_auditor(self.slug)
        self.latest = next((each for each in studies if each.shown), None)

    def files(self) -> Iterator[File]:
        address = addresses.of_auditor(self.slug, "badge.svg")
        latest_badge = Download(address, f"{self.slug}-badge.svg", badge(self.latest)) if self.latest else None
        title = f"{self.slug}: versions over time"
        yield self.studies[0].site.page(self.address, title, "rates/history.md.j2", history=self, badge=latest_badge)
        if latest_badge:
            yield address, latest_badge.data


def histories(measurements: Sequence[Measurement]) -> list[AuditorHistory]:
    by_name: dict[str, list[Measurement]] = defaultdict(list)
    for each in measurements:
        by_name[plain_name(each.protocol.auditor.name)].append(each)
    return [AuditorHistory(by_name[name]) for name in sorted(by_name)]
