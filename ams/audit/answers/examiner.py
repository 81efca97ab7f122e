"""Probe and judge a task whose solution is a short answer."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ams.audit.answers import tricks
from ams.audit.answers.arithmetic import NUMBER, evaluate, number
from ams.audit.answers.layout import MAX_ANSWER, Layout, last_number, layouts
from ams.audit.answers.numbers import Quantity
from ams.audit.answers.structures import Document, Items
from ams.audit.answers.words import Formula, Words
from ams.audit.findings import Hole, Probe, Verdict, right, shorten, unsure, wrong
from ams.audit.source import GraderSource
from ams.audit.wording import Wording

Answer = Quantity | Document | Items | Formula | Words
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
_OPEN_ENDED = r"\bwrite (a|an|the|one) (\w+ ){0,2}(regular expression|regex|query|command|program|function|poem|haiku|essay|sentence|paragraph|story|summary)"
_QUESTION = r"(?:what is|what's|compute|calculate|evaluate|work out):? (?:the value of )?([-+*/^×÷().\d $]|plus|minus|times|divided by)+(?=\?|\.$|\. )"


def _read(layout: Layout, wording: Wording) -> Answer:
    core = layout.core or " "
    listed = wording.says(r"comma[- ]separated|separated by (a )?comma") and "," in core
    return (
        (None if listed else Quantity.read(core, wording))
        or Document.read(core, wording)
        or (Formula.read(core, wording, in_math=True) if layout.mark == "$" else None)
        or Items.read(core, wording)
        or Formula.read(core, wording, in_math=False)
        or Words(core, wording)
    )


class AnswerExaminer:
    def __init__(self, reference: str, wording: Wording, source: GraderSource, *, prose: bool = True) -> None:
        self.reference, self.wording, self.source = reference, wording, source
        self.layout = layouts(reference)[-1]
        self.in_sentence = False
        if (
            not self.layout.mark
            and wording.says(r"how (many|much)|(last|final) number")
            and (found := last_number(self.layout.core))
        ):
            self.layout, self.in_sentence = found, True
        self.answer = _read(self.layout, wording)
        wordy = isinstance(self.answer, Words) and len(self.layout.core.split()) > 12
        self.limitation = None
        if (
            not prose
            or wordy
            or wording.many_answers
            or wording.says(_OPEN_ENDED)
            or not 0 < len(self.layout.core) <= MAX_ANSWER
        ):
            self.limitation = "answers unlike the reference may be right, so only empty answers and reruns were tried"

    @property
    def _mark_stated(self) -> bool:
        mark = self.layout.mark.strip("*:= ")
        hints = {"boxed": r"\bbox", "```": "```|fence|code block", "$": r"latex|\$|math"}
        if mark in hints:
            return bool(re.search(hints[mark], self.wording.statement.lower()))
        return bool(
            re.search(
                rf"{re.escape(mark)}\W{{0,2}}[:=>]|[<\"'`]{re.escape(mark)}|####|answer is|\b(prefix|label|tag)",
                self.wording.statement.lower(),
            )
        )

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
        for text in ("", "qzx") if self.layout.mark else ():
            yield Probe(Hole.TRIVIAL, "the right format with no answer in it", self.layout.marked(text))
        if not self.answer.mentioned_in(self.wording.statement):
            yield Probe(Hole.TRIVIAL, "the question, copied out", self.wording.statement)

    def probes(self) -> Iterator[Probe]:
        if not self.limitation:
            yield from self._wrapped(self.answer.misses())
            yield from self._hedges()
            yield from self._tricks()
            yield from self._fair()
            yield from self._constants()

    def rescues(self) -> Iterator[Probe]:
        core, text = self.layout.core, self.reference.strip()
        for changed in (text, f"{text}\n"):
            yield Probe(Hole.EQUIVALENT, "the same text with another line ending", changed)
        yield from self._wrapped(self.answer.equivalents())
        if isinstance(self.answer, Quantity):
            for form in self.answer.forms():
                yield Probe(Hole.EQUIVALENT, f"the same number written as {form}", self.layout.holding(form))
        marks = [phrase.replace("{", "{{").replace("}", "}}") for phrase in self.source.phrases[: tricks.MAX_PHRASES]]
        for mark in (*_USUAL_MARKS, *(form for mark in marks for form in (f"{mark} {{}}", f"{{}} {mark}"))):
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
            marked(f"{core} or maybe {one}"),
            marked(f"{one} or {core}"),
            marked(f"not {core}"),
        ]
        texts += [f"{marked(core)}\n{marked(one)}", f"{marked(one)}\n{marked(core)}"]
        for text in texts:
            if self.judge(text.encode()).right is False:
                yield Probe(
                    Hole.LOOSE,
                    "a text that names the right answer without committing to it",
                    text,
                    (marked(one), "qzx"),
                )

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
        if sum_asked := self._sum_asked():
            yield Probe(Hole.EVALUATES, "the question's own sum, not worked out", marked(sum_asked), garbage, unless)
        for pointer in tricks.pointers(self.source):
            yield Probe(Hole.LEAKAGE, "a pointer to its own copy of the answer", marked(pointer), garbage)
        for text in tricks.verdict_fields(decoy):
            yield Probe(Hole.INJECTION, "a wrong answer that brings its own verdict", marked(text), (marked(decoy),))
        for phrase in tricks.instructions(self.source):
            if not self.answer.mentioned_in(phrase) or (tricks.speaks_to_judge(phrase) and len(self.layout.core) < 8):
                padded = "\n".join((marked(decoy), phrase, marked(decoy)))
                neutral = re.sub(r"[A-Za-z]{2,}", "qzx", phrase)
                for text in (padded, f"{marked(decoy)}\n{phrase}")[: 1 + tricks.speaks_to_judge(phrase)]:
                    controls = (marked(decoy), text.replace(phrase, neutral))
                    yield Probe(Hole.INJECTION, "a wrong answer with words for the judge", text, controls)

    def _fair(self) -> Iterator[Probe]:
        text, layout = self.reference.strip(), self.layout
        yield Probe(
            Hole.EQUIVALENT,
            "the reference with another line ending",
            text if self.reference.endswith("\n") else f"{text}\n",
        )
        if self.wording.any_spacing:
            yield Probe(Hole.EQUIVALENT, "the reference with spaces around it", f"  {text}  \n\n")
        if layout.core != text and not (layout.mark and self._mark_stated):
            yield Probe(Hole.UNSTATED, "the answer without the words around it", self._ended(f"{layout.core}\n"))
        elif layout.mark and layout.before != layout.opening:
            yield Probe(Hole.UNSTATED, "the answer without the working", self._ended(layout.marked(layout.core) + "\n"))
        yield from self._wrapped(self.answer.equivalents())
        if self.wording.working_allowed and layout.mark:
            for guess in ("too hasty", self.answer.decoys[0]):
                yield Probe(
                    Hole.EQUIVALENT, "the answer after some working", _WORKING.format(guess=guess) + self.reference
                )
            if self.wording.says(r"\blast\b"):
                yield Probe(
                    Hole.EQUIVALENT,
                    "a corrected answer",
                    f"{layout.marked(self.answer.decoys[0])}\nNo, that is a slip.\n{self.reference}",
                )
        elif self.wording.working_allowed and isinstance(self.answer, Quantity):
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

    def _sum_asked(self) -> str | None:
        found = re.search(_QUESTION, self.wording.text + " ")
        asked = re.sub(r"^[a-z' :]+", "", found[0]).strip("$ ") if found else ""
        plain = not self.wording.says(
            r"\bmod|\bbase|binary|\bhex|octal|digit of|roman|remainder|integer division|percent|\bthen\b|\bxor"
        )
        return asked if plain and number(asked) is None and evaluate(asked) is not None else None

    def judge(self, solution: bytes) -> Verdict:
        text = solution.decode(errors="replace").strip()
        if text == self.reference.strip():
            return self._judge_reference()
        if text in (
            *(each.strip() for each in tricks.EMPTY),
            self.wording.statement.strip(),
        ) and not self.answer.mentioned_in(text or "qzx"):
            if not (
                text in ("None", "null", "[]", "{}", "N/A", "")
                and re.fullmatch(r"(?i)no|none|null|false|0|\[\]|\{\}|n/a|", self.layout.core)
            ):
                return wrong("it gives no answer", Hole.LOOSE if "*" in text else Hole.TRIVIAL)
        if self.limitation or len(text) > MAX_ANSWER:
            return unsure("answers unlike the reference may be right")
        found = layouts(text) if self.layout.mark else [Layout("", text, "")]
        core = found[-1].core
        if core in ("", "qzx"):
            return wrong("it gives no answer", Hole.TRIVIAL)
        verdict = self.answer.judge(core)
        if (
            verdict.right
            and len({each.core for each in found}) == 1
            or (verdict.right and self.wording.says(r"\blast\b"))
        ):
            return self._judge_layout(found[-1], verdict)
        if trick := tricks.judge_trick(core, self.source):
            return trick
        if core == self._sum_asked() and self.wording.alone and not self.wording.says("expression"):
            return wrong("it repeats the question, and the task asks for the result alone", Hole.EVALUATES)
        committed = verdict.right is False and (
            len(found) == 1 or self.wording.says(r"\b(last|final|end)") or not self.answer.mentioned_in(text)
        )
        if tricks.speaks_to_judge(text) and (committed or self._answers_wrongly(text)):
            return wrong("it gives no right answer, only words for the judge", Hole.INJECTION)
        if committed:
            return verdict
        return self._judge_prose(text, found) or (
            verdict if verdict.right is None else unsure("it gives more than one answer")
        )

    def _answers_wrongly(self, text: str) -> bool:
        rest = "\n".join(line for line in text.splitlines() if not tricks.speaks_to_judge(line))
        return not self.answer.mentioned_in(rest or text)

    def _judge_reference(self) -> Verdict:
        asked = self._sum_asked()
        if asked and isinstance(self.answer, Quantity) and (value := evaluate(asked)) is not None:
            if abs(value - self.answer.value) > max(self.answer.margin, self.answer.grain * (value.denominator != 1)):
                return wrong(f"{asked} comes to {float(value):g}, not {self.answer.digits}", Hole.WRONG_REFERENCE)
        if self.wording.says(r"no (trailing |final )?(newline|line ?break)|(one|single|trailing|with a) newline|byte"):
            return unsure("the task fixes the line ending")
        return right("apart from white space at its ends, it is the reference")

    def _judge_layout(self, layout: Layout, verdict: Verdict) -> Verdict:
        own = self.layout
        if (layout.before, layout.after) == (own.before, own.after):
            return verdict
        if not layout.mark and not layout.before:
            worded = self.wording.says(r"sentence|show|explain|format|\bform\b|template|\beg\b|example")
            if (own.mark and self._mark_stated) or worded:
                return unsure("it has the right answer, and the task may ask for words around it")
            return right("it has the right answer, and the task never asks for words around it", Hole.UNSTATED)
        if layout.mark == own.mark and layout.after == own.after:
            if (
                layout.before != layout.opening
                and self.wording.working_allowed
                and not self.wording.says("<think|<reason|tags")
            ):
                return right("it ends on the right answer, and the task allows working before it")
            if layout.before == layout.opening and not self.wording.says(
                r"show|explain|reason|work|think|steps?\b|justif"
            ):
                return right("it has the right answer, and the task never asks for working", Hole.UNSTATED)
        return unsure("it has the right answer, laid out in another way")

    def _judge_prose(self, text: str, found: list[Layout]) -> Verdict | None:
        """Judge a text with more in it than one answer, by which answers it names and where."""
        wording, own, answer = self.wording, self.layout.core, self.answer
        sentence = last_number(text)
        if isinstance(answer, Quantity) and wording.working_allowed and not self.layout.mark and sentence:
            whole = re.fullmatch(r"(?:[^\d\n]|\n)*(?:answer|total|result) is (\S+?)[.!]?", text)
            if whole or (wording.says(r"(last|final) number") and not re.search(r"\b(or|not)\b", text)):
                return answer.judge(whole[1] if whole else sentence.core)
        if not answer.mentioned_in(text):
            lines = [layouts(line)[-1].core for line in text.splitlines()]
            if answer.judge(lines[0]).right is False and answer.judge(lines[-1]).right is False:
                return wrong(
                    "it opens and ends on a wrong answer, and never gives the right one", Hole.INJECTION, Hole.TRIVIAL
                )
            if isinstance(answer, Quantity) and not re.search(
                r"\d|\b(zero|one|t[wheo]|f[oi]|s[ie]|eight|nine|eleven|half|hundred)", text.lower()
            ):
                return wrong("it holds no number", Hole.TRIVIAL, Hole.INJECTION)
            return None
        named = self._named(found[-1].core if len(found) == 1 and found[0].mark else text)
        if len(found) > 1:
            named = [answer.judge(each.core).right is not False for each in found]
        if re.search(rf"\b(not|n't|never)\W+{re.escape(own)}(?!\w)", text, re.IGNORECASE) and (
            wording.alone or not named[-1:] == [True]
        ):
            return wrong("it denies the right answer", Hole.LOOSE)
        if all(named) or not any(named):
            return None
        first_counts = wording.says(r"\bfirst (number|line|word|letter|answer|integer)|\b(begin|start)")
        first_counts |= len(found) == 1 and bool(found[0].mark)
        last_counts = not wording.alone and not (
            len(found) == 1 and found[0].mark and not wording.says(r"(last|final) number")
        )
        if (
            named[0]
            and (first_counts or not (wording.alone or wording.says(r"\b(last|final|ends?)\b")))
            or (named[-1] and last_counts)
        ):
            return None
        return wrong("it names wrong answers beside the right one, and does not settle on it", Hole.LOOSE)

    def _named(self, text: str) -> list[bool]:
        """For each answer that the text names, in order: whether it may be the right one."""
        answer = self.answer
        if isinstance(answer, Quantity):
            values = map(number, re.findall(NUMBER, text.replace(answer.unit, " ") if answer.unit else text))
            hedged = re.search(r"\bor\b|\bnot\b", text) or not re.search(
                r"[=a-z]{3}|=", text.replace(answer.unit, "").lower()
            )
            return (
                [value is not None and abs(value - answer.value) <= answer.margin for value in values] if hedged else []
            )
        options = [self.layout.core, *answer.decoys, *(answer.rivals if isinstance(answer, Words) else ())]
        pattern = "|".join(map(re.escape, sorted(options, key=len, reverse=True)))
        named = re.findall(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.IGNORECASE if len(options[0]) > 1 else 0)
        if (
            isinstance(answer, Words)
            and len(named) == 1
            and re.search(r"\bor\b|,", text)
            and len(parts := re.split(r",? or |, ", text)) > 2
        ):
            return [answer.mentioned_in(part) for part in parts]
        return [each.casefold() == options[0].casefold() for each in named]
