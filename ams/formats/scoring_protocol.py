"""The parts of a protocol that scoring with no registry uses. Its other tables are not looked at."""

from typing import Literal

from msgspec import Struct

from ams.formats.toml import parse_toml
from ams.records.matching import Matching


class _Auditor(Struct, frozen=True):
    name: str = ""
    version: str | int | float = ""


class _Sample(Struct, frozen=True):
    stop: Literal["fixed", "sequential"] = "fixed"


class ScoringProtocol(Struct, frozen=True):
    matching: Matching | None = None
    auditor: _Auditor = _Auditor()
    sample: _Sample = _Sample()


def read_scoring_protocol(data: bytes, where: object) -> ScoringProtocol:
    remedy = (
        "[matching] takes by (item, class or line), silence (unanswered or clean), max_lines and [matching.classes]."
    )
    return parse_toml(data, ScoringProtocol, where, remedy)
