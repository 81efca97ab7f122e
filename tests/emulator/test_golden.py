"""Frames and registers that Octo, c-octo and Cadmium gave for public ROMs."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from ams_chip8 import Job, Profile, run_batch


def test_every_golden_record_matches(shared):
    if not (folder := os.environ.get("AMS_CHIP8_ROMS")):
        pytest.skip("outside data: AMS_CHIP8_ROMS names no folder of test ROMs")
    records = [json.loads(line) for line in (shared / "data/chip8/golden.jsonl").read_text().splitlines()]
    jobs = [
        Job(
            Path(folder, record["rom"]),
            Profile(**record["quirks"]),
            record["frames"],
            record["ticks_per_frame"],
            poke={0x1FF: record["byte_at_0x1ff"]},
        )
        for record in records
    ]
    wrong = []
    for record, (frame, registers, fault) in zip(records, run_batch(jobs), strict=True):
        ours = registers._asdict() | {"v": registers.v.hex(), "rows": [np.packbits(r).tobytes().hex() for r in frame]}
        differing = [field for field in ours if field in record and record[field] != ours[field]]
        if differing or fault:
            wrong.append((record["rom"], record["profile"], record["frames"], differing, fault))
    assert wrong == []
    assert len(records) == 321
