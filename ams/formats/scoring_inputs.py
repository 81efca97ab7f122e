"""Read what scoring with no registry takes: a key, a file of findings for each repeat, and perhaps a protocol."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ams.formats.disk import read_file
from ams.formats.findings import read_findings
from ams.formats.keys import read_key_file
from ams.formats.scoring_protocol import ScoringProtocol, read_scoring_protocol
from ams.records.matching import Matching
from ams.records.scores import Score
from ams.scoring.findings import Findings
from ams.scoring.key import Key
from ams.scoring.match import Judged, judge
from ams.scoring.score import score_judged


@dataclass(frozen=True)
class ScoringInputs:
    key: Key
    repeats: list[Findings]
    protocol: ScoringProtocol

    @property
    def matching(self) -> Matching:
        return self.protocol.matching or Matching()

    @cached_property
    def runs(self) -> list[Judged]:
        return [judge(self.key, findings, self.matching) for findings in self.repeats]

    def score(self) -> Score:
        return score_judged(self.key, self.runs, auditor=self.protocol.auditor.name)


def read_scoring_inputs(key_file: Path, findings: Sequence[Path], protocol_file: Path | None) -> ScoringInputs:
    protocol = read_scoring_protocol(read_file(protocol_file), protocol_file) if protocol_file else ScoringProtocol()
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read_key_file, key_file)
        try:
            repeats = [read_findings(read_file(file), str(file)) for file in findings]
        finally:
            key = reading.result()  # a fault in the key comes first
    return ScoringInputs(key, repeats, protocol)
