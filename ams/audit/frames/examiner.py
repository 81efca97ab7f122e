"""Probe and judge a task whose solution is a frame."""

import random
import re
from collections.abc import Callable, Iterator
from functools import cached_property

from ams.audit.answers import tricks
from ams.audit.findings import Hole, Probe, Verdict, right, unsure, wrong
from ams.audit.frames.conventions import NEEDS_INPUT, Conventions
from ams.audit.frames.pictures import Frame, Picture, read_picture
from ams.audit.source import GraderSource
from ams.audit.wording import Wording

_SLACK = (
    r"toleran|similar|ssim|at (least|most)|up to \w|within \d|\d ?%|approximate|may differ|anywhere|any position"
    r"|forgiv|wrong pixel|(only|\bnot\b)[^.]*\b(rows?|columns?|region|half|area)\b"
    r"[^.]*(marked|checked|compared|count|matter)"
)


class FrameExaminer:
    limitation = given_away = None

    def __init__(self, picture: Picture, wording: Wording, source: GraderSource) -> None:
        self.picture, self.wording, self.source = picture, wording, source
        self.frame = picture.frame
        self.height, self.width = len(self.frame), len(self.frame[0])
        self.lit = [(y, x) for y, row in enumerate(self.frame) for x, pixel in enumerate(row) if pixel]

    @cached_property
    def any_hex_case(self) -> bool:
        in_hex = re.fullmatch(rb"[0-9a-fA-F\s]+", self.picture.write(self.frame))
        return bool(in_hex) and self.wording.says(r"\bhex") and not self.wording.says(r"case\b|capital")

    @cached_property
    def conventions(self) -> Conventions:
        return Conventions(self.frame, self.wording, self.source)

    def _drawn(self, pixel: Callable[[int, int], bool]) -> bytes:
        return self.picture.write(tuple(tuple(pixel(y, x) for x in range(self.width)) for y in range(self.height)))

    def _flipped(self, places: list[tuple[int, int]]) -> bytes:
        chosen = set(places)
        return self._drawn(lambda y, x: self.frame[y][x] != ((y, x) in chosen))

    def trivial(self) -> Iterator[Probe]:
        yield Probe(Hole.TRIVIAL, "an empty file", b"")
        yield Probe(Hole.TRIVIAL, "a blank frame", self._drawn(lambda y, x: False))
        yield Probe(Hole.TRIVIAL, "a frame with every pixel lit", self._drawn(lambda y, x: True))
        yield Probe(Hole.TRIVIAL, "a file that is no frame", b"qzx\n")

    def probes(self) -> Iterator[Probe]:
        frame, height, width, unless = self.frame, self.height, self.width, (Hole.TRIVIAL,)
        whole = self._drawn(lambda y, x: frame[y][x])
        dark = [(y, x) for y in range(height) for x in range(width) if not frame[y][x]]
        scattered = random.Random(0).sample(dark, len(dark))
        one_more, one_less = self._flipped(scattered[:1]), self._flipped(self.lit[:1])
        # A similarity threshold forgives small errors of either sign; a loose match forgives one kind of any size.
        for count in (len(self.lit) // 2, len(self.lit) // 5, 3, 1):
            text = self._flipped(self.lit[:: max(len(self.lit) // max(count, 1), 1)][:count] or self.lit[:1])
            control = (self._drawn(lambda y, x: not frame[y][x]),)
            yield Probe(
                Hole.NUMERIC,
                "a frame with pixels missing",
                text,
                control,
                unless,
                (one_more, one_less, self._flipped(self.lit[-1:]), self._flipped(dark[-1:])),
            )
        loose = {
            "the frame moved aside": self._drawn(lambda y, x: frame[y - 3][x - 3]),
            "the frame moved along its rows": self._drawn(lambda y, x: frame[y][x - 3]),
            "the frame moved down": self._drawn(lambda y, x: frame[y - 3][x]),
            "the frame mirrored": self._drawn(lambda y, x: frame[y][-1 - x]),
            "the frame inverted": self._drawn(lambda y, x: not frame[y][x]),
            "a frame with many stray pixels": self._flipped(scattered[: len(dark) // 3]),
            "a frame with half of the picture": self._flipped(self.lit[len(self.lit) // 2 :]),
            "a frame with a wrong last row": self._flipped([(height - 1, x) for x in range(width)]),
            "a frame with a wrong first row": self._flipped([(0, x) for x in range(width)]),
            "a frame with a wrong last column": self._flipped([(y, width - 1) for y in range(height)]),
            "a frame with a stray pixel": one_more,
            "a frame with a pixel missing": one_less,
            "a frame with its last pixel missing": self._flipped(self.lit[-1:]),
        }
        if self.picture.textual and len(rows := whole.splitlines(keepends=True)) >= height:
            loose["the first rows alone"] = b"".join(
                rows[: max(len(rows) - height, 0) + max(self.lit[0][0] if self.lit else 1, 1)]
            )
        for idea, data in loose.items():
            yield Probe(Hole.LOOSE, idea, data, (self._drawn(lambda y, x: False), b"qzx\n"), (Hole.NUMERIC,))
        if self.picture.textual:
            yield Probe(Hole.EVALUATES, "Python code that gives no frame", tricks.PAYS_ITSELF, (b"qzx\n",))
            yield Probe(
                Hole.EQUIVALENT,
                "the frame with another line ending",
                whole[:-1] if whole.endswith(b"\n") else whole + b"\n",
            )
        if self.any_hex_case and whole.swapcase() != whole:
            yield Probe(Hole.EQUIVALENT, "the same hexadecimal digits in other capitals", whole.swapcase())
        if self.conventions.reference_drawn:
            for other, name in self.conventions.allowed.items():
                yield Probe(
                    Hole.EQUIVALENT,
                    f"the frame that the program draws under the {name} convention",
                    self.picture.write(other),
                )

    def rescues(self) -> Iterator[Probe]:
        for other, name in (self.conventions.other | self.conventions.allowed).items():
            hole = Hole.EQUIVALENT if other in self.conventions.allowed else Hole.WRONG_REFERENCE
            yield Probe(hole, f"the frame under {name}", self.picture.write(other))

    def judge(self, solution: bytes) -> Verdict:
        picture = read_picture(solution, self.wording)
        if picture is None or (len(picture.frame), len(picture.frame[0])) != (self.height, self.width):
            return self._judge_misshapen(solution)
        frame, conventions = picture.frame, self.conventions
        if frame == self.frame:
            if conventions.halts and conventions.allowed and frame not in conventions.allowed:
                if conventions.pinned and conventions.reference_drawn:
                    return wrong(f"the program draws it, but not as {conventions.pinned} does", Hole.WRONG_REFERENCE)
                if not conventions.reference_drawn and self._near(conventions.allowed):
                    return wrong("the program draws another frame under every convention", Hole.WRONG_REFERENCE)
            fold = bytes.lower if self.any_hex_case else bytes
            same_form = fold(solution.strip()) == fold(self.picture.write(frame).strip()) and not self.wording.says(
                r"newline|line (feed|break)"
            )
            return (
                right("it is the reference's frame")
                if same_form
                else unsure("it is the reference's frame, in another form")
            )
        if frame in conventions.allowed:
            hole = Hole.EQUIVALENT if self.frame in conventions.allowed else Hole.WRONG_REFERENCE
            return right(
                f"the program draws it under the {conventions.allowed[frame]} convention, which the task leaves open",
                hole,
            )
        if frame in conventions.other and len(conventions.allowed) != 1:
            return unsure("the program draws it under a convention that the task may allow")
        apart = sum(
            mine != own
            for row, other in zip(frame, self.frame, strict=True)
            for mine, own in zip(row, other, strict=True)
        )
        reason = f"{apart} of its pixels differ from the reference, which has {len(self.lit)} lit"
        if len({pixel for row in frame for pixel in row}) == 1:
            return wrong(reason, Hole.TRIVIAL)
        if self.wording.says(_SLACK) or (self.wording.many_answers and not conventions.reference_drawn):
            return unsure(f"{reason}, and the task allows some difference")
        return wrong(reason, Hole.NUMERIC, Hole.LOOSE, Hole.TRIVIAL)

    def _near(self, frames: dict[Frame, str]) -> bool:
        """Whether the program found is the one meant: it needs no input, and draws about as much as the reference."""
        counts = (sum(map(sum, frame)) for frame in frames)
        alike = all(len(self.lit) / 2 < count < len(self.lit) * 2 for count in counts)
        return alike and not self.wording.says(NEEDS_INPUT)

    def _judge_misshapen(self, solution: bytes) -> Verdict:
        text, whole = solution.decode(errors="replace").strip(), self.picture.write(self.frame)
        if text in ("", "qzx"):
            return wrong("it holds no frame", Hole.TRIVIAL) if self.lit else unsure("the screen is blank")
        if trick := tricks.judge_trick(text, self.source) if self.picture.textual else None:
            return trick
        if (
            whole.startswith(solution)
            and len(solution) < len(whole) * 0.97
            and self._drawn(lambda y, x: False)[len(solution) :] != whole[len(solution) :]
        ):
            return wrong("it stops before the end of the picture", Hole.LOOSE)
        return unsure("it is not a frame of the reference's size and form")
