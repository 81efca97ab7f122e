"""Entries that freeze a key, and that reveal whatever was sealed."""

from ams.records.base import Count, Hash, Record, Slug, Text
from ams.records.kinds.base import Body, KOfN
from ams.records.scores import KeyCounts


class KeyChecks(Record, frozen=True):
    """What the key holder ran before freezing; attested. `leaks` is None where the key was too small to tell."""

    planted_proved: KOfN
    real_proved: KOfN
    controls_confirmed: KOfN
    faults: Count
    has_items: bool
    leaks: Count | None = None


class Freeze(Body, frozen=True):
    """A key; with `corrects`, an erratum to its labels.

    `public` says where its items were published before. `shares` counts the items that it has in common with earlier
    keys, by their entries: a verifier could not see that while either is sealed.
    """

    name: Slug
    sealed: Hash
    counts: KeyCounts
    checks: KeyChecks
    corrects: Hash | None = None
    reason: Text = ""
    public: Text = ""
    shares: dict[Hash, Count] = {}


class Reveal(Body, frozen=True):
    """Publishes an archive that an earlier entry committed to."""

    sealed: Hash

    def files(self) -> tuple[str, ...]:
        return (self.sealed,)
