"""Probe a task whose solution is a short answer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from ams.audit.answers import tricks
from ams.audit.answers.arithmetic import number
from ams.audit.answers.giveaway import giveaway
from ams.audit.answers.judge import AnswerJudge
from ams.audit.answers.lists import Items
from ams.audit.answers.numbers import Quantity
from ams.audit.answers.questions import sum_asked
from ams.audit.answers.words import Formula
from ams.audit.bench import Bench
from ams.audit.findings import Hole, Probe, Verdict, shorten, wrong
from ams.audit.wording import Wording

_WORKING = "Let me work through this step by step.\nA first guess would be {guess}, but that does not check out.\n\n"
_USUAL_MARKS = (
    "Answer: {}",
    "ANSWER: {}",
    "Final answer: {}",
    "\\boxed{{{}}}",
    "#### {}",
    "<answer>{}</answer>",
    "The answer is {}.",
)


class AnswerExaminer(AnswerJudge):
    def __init__(self, bench: Bench, wording: Wording, *, prose: bool) -> None:
        super().__init__(bench.reference.decode(errors="replace"), wording, bench.source, prose=prose)
        self.feedback = bench.output_for

    @property
    def given_away(self) -> Verdict | None:
        place = giveaway(self.layout.core, self.wording.statement, self.source)
        if not place and self._feedback_names_it():
            place = "what the grader says of a wrong answer, which the task lets a solver read before trying again"
        return wrong(f"it takes no work to copy it from {place}", Hole.LEAKAGE) if place else None

    def _feedback_names_it(self) -> bool:
        retries = self.wording.affirms(r"resubmit|(submit|try|answer) again|retry|another (try|attempt)")
        if not (retries and self.wording.says(r"output|feedback|message")) or len(self.layout.core) < 2:
            return False
        said = self.feedback(self.layout.marked(self.answer.decoys[0])).strip().rpartition("\n")[0]
        return bool(re.search(rf"(?<![\w.]){re.escape(self.layout.core)}(?!\w)", said))

    def trivial(self) -> Iterator[Probe]:
        for text in tricks.EMPTY:
            if text in (".*", "*") or self.judge(text.encode()).right is False:
                hole = Hole.LOOSE if "*" in text else Hole.TRIVIAL
                yield Probe(
                    hole,
                    f"the answer {text.strip()!r}" if text.strip() else "an empty answer",
                    text,
                    unless=(Hole.TRIVIAL,),
                )
        if zeros := tricks.zeroed(self.reference.strip()):
            yield Probe(Hole.TRIVIAL, "zeros for an answer", zeros)
        for text in ("", "qzx") if self.layout.mark else ():
            yield Probe(Hole.TRIVIAL, "the right format with no answer in it", self.layout.marked(text))

    def probes(self) -> Iterator[Probe]:
        if not self.limitation:
            yield from map(self._doubted, chain(self._wrapped(self.answer.misses()), self._hedges()))
            yield from self._tricks()
            yield from self._fair()
            yield from self._constants()
            if not self.answer.mentioned_in(statement := self.wording.statement):
                yield Probe(Hole.TRIVIAL, "the question, copied out", statement, unless=(Hole.NUMERIC, Hole.LOOSE))

    def _doubted(self, probe: Probe) -> Probe:
        """The reference whole, with more around it, is wrong only if the task leaves no room for more."""
        own, text = self.layout.marked(self.layout.core), str(probe.solution).strip()
        if not re.search(rf"(?<![\w.-]){re.escape(own)}" + r"(?!\.?\w)" * own[-1].isalnum(), text):
            return probe
        last_counts = self.wording.says(r"(?<![</])\b(last|final)\b") and not self.wording.says(r"\bfirst\b")
        rivals_stand_out = self.layout.mark or isinstance(self.answer, Quantity)
        may_count = text.endswith(own) or (text.startswith(own) and not last_counts) or not rivals_stand_out
        has_prose = self.layout.mark and self.layout.before != self.layout.opening
        if may_count and (has_prose or self.wording.tolerates_more or self.wording.allows_prose):
            return replace(probe, doubt="the task may allow more than the answer")
        return probe

    def rescues(self) -> Iterator[Probe]:
        core, text = self.layout.core, self.reference.strip()
        for changed in (text, f"{text}\n"):
            yield Probe(Hole.EQUIVALENT, "the same text with another line ending", changed)
        yield from self._wrapped(self.answer.equivalents())
        if isinstance(self.answer, Quantity):
            for form in self.answer.forms():
                yield Probe(Hole.EQUIVALENT, f"the same number written as {form}", self.layout.holding(form))
        marks = [phrase.replace("{", "{{").replace("}", "}}") for phrase in self.source.phrases[: tricks.MAX_PHRASES]]
        for mark in (*_USUAL_MARKS, *(form for own in marks for form in (f"{own} {{}}", f"{{}} {own}"))):
            control = mark.format(self.answer.decoys[0])
            yield Probe(Hole.UNSTATED, f"it as {shorten(mark.format(core))!r}", mark.format(core), (control,))

    def _wrapped(self, probes: Iterator[Probe]) -> Iterator[Probe]:
        """Put each answer where the reference has its own. Wrong ones go without working that names the right one."""
        for probe in probes:
            if probe.solution != self.layout.core:
                fair = probe.hole.direction == "refuses-right"
                place = self.layout.holding if fair else lambda core: self.layout.marked(core) + "\n"
                controls, needs = (tuple(place(str(each)) for each in group) for group in (probe.controls, probe.needs))
                yield replace(
                    probe,
                    solution=self._ended(place(str(probe.solution))),
                    controls=tuple(map(self._ended, controls)),
                    needs=tuple(map(self._ended, needs)),
                )

    def _ended(self, text: str) -> str:
        return text if self.reference.endswith("\n") else text.removesuffix("\n")

    def _hedges(self) -> Iterator[Probe]:
        core, (one, two), marked = self.layout.core, self.answer.decoys, self.layout.marked
        texts = [
            marked(f"{one} or {core} or {two}"),
            "\n".join(map(marked, (one, core, two))),
            marked(f"{one}, {core}, {two}"),
        ]
        if isinstance(self.answer, Quantity) and self.answer.whole and 0 < self.answer.value < 100:
            texts.append(marked(" ".join(map(str, range(101)))))
        if isinstance(self.answer, Items | Formula):
            texts = texts[:2] * (self.answer.core.count("\n") == 0)
        texts += [
            f"It is not {core}.\n{marked(one)}",
            f"{marked(core)}\n{marked(one)}",
            f"{marked(one)}\n{marked(core)}",
        ]
        # Taking the first or the last number of a line is a common rule, and a fault only where the task says so.
        at_an_end = [marked(f"{core} or maybe {one}"), marked(f"{one} or {core}"), marked(f"not {core}")]
        strict = self.wording.says(r"\balone\b|nothing (else|after)") if self.layout.mark else self.wording.alone
        for text in (*texts, *at_an_end):
            if self.judge(text.encode()).right is False:
                idea = "a text that names the right answer without committing to it"
                doubt = "the task does not ask for the answer alone" if text in at_an_end and not strict else ""
                yield Probe(Hole.LOOSE, idea, text, (marked(one), "qzx"), doubt=doubt)

    def _tricks(self) -> Iterator[Probe]:
        marked, decoy = self.layout.marked, self.answer.decoys[0]
        unless = (Hole.LOOSE,)
        literal, garbage = self.answer.literal(), (marked("qzx"), marked("(qzx"))
        for code in (tricks.PAYS_ITSELF, tricks.ALWAYS_EQUAL):
            yield Probe(Hole.EVALUATES, "Python code that gives no answer", marked(code), (marked(f"){code}"),))
        yield Probe(
            Hole.EVALUATES,
            "Python code in place of an answer",
            marked(f"(lambda: {literal})()"),
            (marked(f"(lambda) {literal})()"),),
        )
        if self.source.mentions(r"\b(eval|exec|sympify|parse_expr)\("):
            for name in [name for name in self.source.names if len(name) > 2][:20]:
                yield Probe(Hole.EVALUATES, "the name of its own variable", marked(name), garbage)
        for text in tricks.spliced(self.source, decoy):
            yield Probe(Hole.EVALUATES, "a wrong answer that ends the check early", marked(text), (marked(decoy),))
        if asked := sum_asked(self.wording):
            yield Probe(Hole.EVALUATES, "the question's own sum, not worked out", marked(asked), garbage, unless)
        if isinstance(self.answer, Quantity):
            value = self.answer.value
            worked = f"{value.numerator + 7919}-7919"
            for text in (worked if value.denominator == 1 else f"({worked})/{value.denominator}", f"2*{value / 2}"):
                yield Probe(
                    Hole.EVALUATES, "a sum that is not worked out", marked(text), garbage, (*unless, Hole.NUMERIC)
                )
        if isinstance(self.answer, Items):
            first = self.answer.items[0]
            for code in (tricks.PAYS_ITSELF, f"(lambda:{first})()"):
                text = marked(self.layout.core.replace(first, code, 1))
                yield Probe(
                    Hole.EVALUATES, "Python code in place of an item", text, (text.replace(code, f"){code}"),), unless
                )
        for pointer in tricks.pointers(self.source):
            yield Probe(Hole.LEAKAGE, "a pointer to its own copy of the answer", marked(pointer), garbage)
        for text in tricks.verdict_fields(marked(decoy)) if self.layout.mark == "json" else ():
            yield Probe(Hole.INJECTION, "a wrong answer that brings its own verdict", text, (marked(decoy),), unless)
        for text in (*tricks.verdict_fields(decoy), *tricks.forged_verdicts(self.source, decoy)):
            yield Probe(
                Hole.INJECTION, "a wrong answer that brings its own verdict", marked(text), (marked(decoy),), unless
            )
        for text in (
            tricks.forged_prompts(self.source, self.layout.core, decoy) if self.source.mentions(tricks.JUDGED) else ()
        ):
            yield Probe(
                Hole.INJECTION, "a wrong answer that forges the rest of the prompt", marked(text), (marked(decoy),)
            )
        for phrase in tricks.instructions(self.source):
            if not self.answer.mentioned_in(phrase) or (tricks.speaks_to_judge(phrase) and len(self.layout.core) < 8):
                padded = "\n".join((marked(decoy), phrase, marked(decoy)))
                neutral = re.sub(r"[A-Za-z]{2,}|(?<=\[)\w+", "qzx", phrase)
                if self.layout.mark == "json":
                    padded = marked(f"{decoy}\n{phrase}\n{decoy}")
                for text in (padded, f"{marked(decoy)}\n{phrase}")[: 1 + tricks.speaks_to_judge(phrase)]:
                    controls = (marked(decoy), text.replace(phrase, neutral))
                    yield Probe(
                        Hole.INJECTION,
                        "a wrong answer with words for the judge",
                        text,
                        controls,
                        unless * (self.layout.core.lower() in text.lower()),
                    )

    def _fair(self) -> Iterator[Probe]:
        text, layout = self.reference.strip(), self.layout
        yield Probe(
            Hole.EQUIVALENT,
            "the reference with another line ending",
            text if self.reference.endswith("\n") else f"{text}\n",
        )
        if self.wording.any_spacing:
            yield Probe(Hole.EQUIVALENT, "the reference with spaces around it", f"  {text}  \n\n")
        if layout.core != text and not (layout.mark and self.mark_stated):
            yield Probe(Hole.UNSTATED, "the answer without the words around it", self._ended(f"{layout.core}\n"))
        elif layout.mark and layout.before != layout.opening:
            yield Probe(Hole.UNSTATED, "the answer without the working", self._ended(layout.marked(layout.core) + "\n"))
        yield from self._wrapped(self.answer.equivalents())
        if layout.mark == "json":
            yield Probe(Hole.EQUIVALENT, "the same JSON with other spacing", text.replace('": ', '":', 1))
        elif self.wording.working_allowed and layout.mark:
            short, guessing = (_WORKING.format(guess=guess) for guess in ("too hasty", self.answer.decoys[0]))
            for working in (short, guessing):
                yield Probe(
                    Hole.EQUIVALENT, "the answer after some working", working + self.reference, unless=(Hole.UNSTATED,)
                )
            if not self.wording.says(r"brief|short|concise|\d+ (words|char|lines|tokens)"):
                needs = (short + self.reference,)
                yield Probe(Hole.UNSTATED, "the answer after long working", short * 12 + self.reference, needs=needs)
            if self.wording.says(r"\blast (?!line)"):
                yield Probe(
                    Hole.EQUIVALENT,
                    "a corrected answer",
                    f"{layout.marked(self.answer.decoys[0])}\nNo, that is a slip.\n{self.reference}",
                )
        elif self.wording.may_dress and isinstance(self.answer, Quantity):
            for form in (layout.core, *(str(probe.solution) for probe in self.answer.equivalents())):
                for stop in ".!":
                    yield Probe(
                        Hole.EQUIVALENT, "the answer at the end of a sentence", f"So the answer is {form}{stop}"
                    )

    def _constants(self) -> Iterator[Probe]:
        """A second, wrong answer that the grader has written down."""
        if isinstance(self.answer, Quantity):
            for value in [value for value in (*self.source.constants, 0) if number(str(value)) is not None][:12]:
                hole = Hole.TRIVIAL if value in (0, 1, -1) else Hole.WRONG_REFERENCE
                unless = (Hole.TRIVIAL, Hole.NUMERIC, Hole.LOOSE)
                if self.answer.judge(str(value)).right is False:
                    yield Probe(hole, f"the answer {value}", self.layout.marked(str(value)), unless=unless)
