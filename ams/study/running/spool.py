"""A run's output so far, in the private home, and how it is fitted into one sealed archive."""

import os
import threading
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import replace

from ams.formats import archive
from ams.formats.archive import Content
from ams.records.attempts import PACKET, RUN_LOG, Attempt, PauseReason, RunLog, Slot, total_usage
from ams.study.running.attempt import can_keep

T = TypeVar("T")
TOO_LARGE = "its output was among the largest of a run whose output did not fit in one archive"


class _Journal(Generic[T]):
    """Values, one a line. A line that a kill or a full disk cut short is dropped."""

    def __init__(self, path: Path, shape: object) -> None:
        path.touch()
        whole_lines, newline, _ = path.read_bytes().rpartition(b"\n")
        self._path, self._size = path, len(whole_lines + newline)
        self.values: list[T] = msgspec.json.Decoder(shape).decode_lines(whole_lines)

    def add(self, value: T) -> None:
        line = msgspec.json.encode(value) + b"\n"
        with self._path.open("r+b") as file:
            file.seek(self._size)
            file.write(line)
        self._size += len(line)
        self.values.append(value)


class Spool:
    """An attempt is finished once it is in `finished`. Until then its item is still to do, whatever has failed."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.folder, self._lock, self._closed = folder, threading.Lock(), False
        self._finished = _Journal[Attempt](folder / "attempts.jsonl", Attempt)
        self._failures = _Journal[Attempt](folder / "failures.jsonl", Attempt)
        self._pauses = _Journal[PauseReason](folder / "pauses.jsonl", PauseReason)
        self._sittings = _Journal[bool](folder / "sittings.jsonl", bool)
        self.finished = {each.slot: each for each in self._finished.values}
        self.failed_before = Counter(each.slot for each in self._failures.values)
        self.usage = total_usage(each.usage for each in (*self._finished.values, *self._retried()))

    def begin_sitting(self, *, keep_failures: bool) -> None:
        self._sittings.add(keep_failures)

    def pause(self, reason: PauseReason) -> None:
        self._pauses.add(reason)

    def close(self) -> None:
        """An interrupt takes the files and processes of attempts under way. Their failure is not the auditor's."""
        self._closed = True

    def add(self, made: Attempt, *, stands: bool) -> None:
        """An answer is finished at once. A failure waits for `finish`, unless it `stands` already."""
        with self._lock:
            if self._closed:
                return
            if made.status == "ok" or stands:
                self.finish(made)
            else:
                self._failures.add(made)
            if made.usage:
                self.usage = total_usage((self.usage, made.usage))

    def finish(self, made: Attempt) -> None:
        self._finished.add(made)
        self.finished[made.slot] = made

    def _retried(self) -> list[Attempt]:
        stood, retried = Counter(self.finished.values()), []
        for failure in reversed(self._failures.values):
            stood[failure] -= 1
            if stood[failure] < 0:
                retried.append(failure)
        return retried[::-1]

    def log(self, slots: list[Slot], reached: int | None) -> RunLog:
        attempts, sittings = tuple(self.finished[slot] for slot in slots), self._sittings.values
        return RunLog(
            attempts, reached, tuple(self._retried()), len(sittings), tuple(self._pauses.values), any(sittings)
        )

    def members(
        self, log: RunLog, beside: dict[str, Path], most_bytes: int
    ) -> tuple[RunLog, list[tuple[str, Content]]]:
        """What to seal. An auditor that says more than an archive can hold loses its largest answers, not the run."""
        files = self._files(log)
        dropped = set(_overflow(log, files, beside, most_bytes))
        attempts = [
            replace(each, status="error", detail=TOO_LARGE) if each.slot in dropped and each.status == "ok" else each
            for each in log.attempts
        ]
        members: dict[str, Content] = {each.member("stdout"): b"" for each in attempts}
        for slot in files.keys() - dropped:
            members |= files[slot]
        log = replace(log, attempts=tuple(attempts))
        return log, [(RUN_LOG, msgspec.json.encode(log)), *sorted((members | beside).items())]

    def _files(self, log: RunLog) -> dict[Slot, dict[str, Path]]:
        whole_packet, files = log.attempts[0].item == PACKET, defaultdict[Slot, dict[str, Path]](dict)
        for folder, _, names in os.walk(self.folder):
            inside = Path(folder).relative_to(self.folder).parts
            for name in names if inside else ():
                kind, first, *rest = parts = (*inside, name)
                slot = (0, PACKET if whole_packet else first) if kind == "fixes" else (int(first), rest[0])
                if can_keep(member := "/".join(parts)):
                    files[slot][member] = Path(folder, name)
        return files


def _overflow(
    log: RunLog, files: dict[Slot, dict[str, Path]], beside: dict[str, Path], most_bytes: int
) -> Iterator[Slot]:
    """The attempts whose files must go for the rest to fit: failed ones first, and the largest first."""
    limits = archive.MAX_MEMBERS, archive.MAX_UNPACKED_BYTES, most_bytes
    answered = {each.slot for each in log.attempts if each.status == "ok"}
    groups = [*files.values(), beside]
    pack = sum(path.stat().st_size for group in groups for path in group.values()) > most_bytes // 2

    def weigh(group: dict[str, Path]) -> tuple[int, int, int]:
        sizes = [path.stat().st_size for path in group.values()]
        packed = sum(map(_packed_size, group.values())) if pack else sum(sizes)
        return len(group), sum(sizes), packed + sum(2 * len(name.encode()) + 128 for name in group)

    weights = {slot: weigh(group) for slot, group in files.items()}
    starts = len(log.attempts) + len(log.retried)
    own = 2 + len(log.attempts), 400 * starts, 100 * starts
    totals = [sum(column) for column in zip(own, weigh(beside), *weights.values(), strict=True)]
    for measure, limit in enumerate(limits):
        for slot in sorted(weights, key=lambda slot: (slot in answered, -weights[slot][measure], slot)):
            if totals[measure] <= limit:
                break
            totals = [total - part for total, part in zip(totals, weights.pop(slot), strict=True)]
            yield slot


def _packed_size(path: Path) -> int:
    packer = zlib.compressobj()
    with path.open("rb") as file:
        return sum(len(packer.compress(chunk)) for chunk in iter(lambda: file.read(1 << 20), b"")) + len(packer.flush())
