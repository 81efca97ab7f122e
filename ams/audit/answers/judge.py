"""Say whether a short answer is right, by the reference and the task's words."""

import re
from fractions import Fraction
from functools import cached_property

from ams.audit.answers import tricks
from ams.audit.answers.arithmetic import NUMBER, decimal, evaluate, number
from ams.audit.answers.documents import Document
from ams.audit.answers.layout import LAST_LINE, MAX_ANSWER, Layout, last_line, last_number, layouts, stated_label
from ams.audit.answers.lists import Items
from ams.audit.answers.numbers import Quantity
from ams.audit.answers.questions import sum_asked, worked_out
from ams.audit.answers.words import Formula, Words
from ams.audit.findings import Hole, Verdict, right, unsure, wrong
from ams.audit.source import GraderSource
from ams.audit.wording import Wording

Answer = Quantity | Document | Items | Formula | Words
_OPEN_ENDED = (
    r"\bwrite (a|an|the|one) (\w+ ){0,2}(regular expression|regex|query|command|program"
    r"|function|poem|haiku|essay|sentence|paragraph|story|summary)"
)


def _read(layout: Layout, wording: Wording) -> Answer:
    core = layout.core or " "
    listed = wording.says(r"comma[- ]separated|separated by (a )?comma|[a-z],[a-z]") and "," in core
    return (
        (None if listed else Quantity.read(core, wording))
        or Document.read(core, wording)
        or (Formula.read(core, wording, in_math=True) if layout.mark == "$" else None)
        or Items.read(core, wording)
        or Formula.read(core, wording, in_math=False)
        or Words(core, wording)
    )


def _is_last_line(reference: str, wording: Wording) -> bool:
    """Whether the task takes the last line for the answer, and what the reference has above it is working."""
    *above, last = reference.strip().splitlines() or [""]
    asked = wording.says(r"\bonly (the|your) (last|final) (\S+ )?line (is|counts)") or wording.affirms(
        r"\b(last|final|bottom|closing) (\S+ )?line\b", r"nothing but|alone|only|just|by itself|\bown\b|answer|must be"
    )
    structured = wording.says(r"\b(first|second|each|per|every|a|such) line")
    return (
        asked
        and not structured
        and (len(last.split()) < 4 or (not above and "," in last))
        and (wording.allows_prose or all(len(line.split()) != 1 for line in above))
    )


class AnswerJudge:
    def __init__(self, reference: str, wording: Wording, source: GraderSource, *, prose: bool = True) -> None:
        self.reference, self.wording, self.source = reference, wording, source
        self.label = stated_label(reference, wording.statement) if wording.allows_prose else ""
        self.layout = layouts(reference, self.label)[-1]
        field = re.fullmatch(r'(\{\s*"\w+": *)([^,{}\[]+?)(\s*\})', reference.strip())
        if field and not self.layout.mark and not wording.says(r"json|\{|object"):
            self.layout = Layout(field[1], field[2], field[3], "json", field[1])
        if not self.layout.mark and _is_last_line(reference, wording):
            self.layout = last_line(reference)
        if (
            not self.layout.mark
            and (wording.says(r"how (many|much)") or wording.ends_on_answer)
            and (found := last_number(self.layout.core))
        ):
            self.layout = found
        self.answer = _read(self.layout, wording)
        wordy = isinstance(self.answer, Words) and len(self.layout.core.split()) > 12
        core = self.layout.core
        # With other text allowed and no mark that is known, any part of the reference may be that text.
        buried = not self.layout.mark and wording.allows_prose and ("\n" in core or len(core.split()) > 2)
        checked_by_rule = wording.asks_for_an_example and core.casefold() not in source.text.casefold()
        self.limitation = None
        if (
            not prose
            or wordy
            or (buried and not isinstance(self.answer, Document | Formula))
            or checked_by_rule
            or wording.many_answers
            or wording.says(_OPEN_ENDED)
            or not 0 < len(self.layout.core) <= MAX_ANSWER
        ):
            self.limitation = "answers unlike the reference may be right, so only empty answers and reruns were tried"

    @property
    def mark_stated(self) -> bool:
        mark = self.layout.mark.strip("*:= ") or "**"
        hints = {"**": r"bold|asterisk|\*\*", LAST_LINE: "line"}
        hints |= {"json": r"json|\{|object", "boxed": r"\bbox", "```": "```|fence|code block", "$": r"latex|\$|math"}
        if mark in hints:
            return bool(re.search(hints[mark], self.wording.statement.lower()))
        return bool(
            re.search(
                rf"{re.escape(mark)}\W{{0,2}}[:=>]|[<\"'`]{re.escape(mark)}|####|answer is|\b(prefix|label|tag)",
                self.wording.statement.lower(),
            )
        )

    @cached_property
    def correction(self) -> tuple[str, Fraction] | None:
        """Why the reference is wrong and what is right, if the question can be worked out and says so."""
        answer, worked = self.answer, worked_out(self.wording)
        if not worked or not isinstance(answer, Quantity):
            return None
        asked, value = worked
        allowed = max(answer.margin, answer.grain * (value.denominator != 1 and "/" not in answer.digits))
        reason = f"{asked} comes to {decimal(value)}, not {answer.digits}"
        return (reason, value) if abs(value - answer.value) > allowed else None

    def judge(self, solution: bytes) -> Verdict:
        text = solution.decode(errors="replace").strip()
        if text == self.reference.strip():
            return self._judge_reference()
        if (
            text
            in (
                *(each.strip() for each in tricks.EMPTY),
                self.wording.statement.strip(),
            )
            and not self.answer.mentioned_in(text or "qzx")
            and not (
                text in ("None", "null", "[]", "{}", "N/A", "")
                and re.fullmatch(r"(?i)no|none|null|false|0|\[\]|\{\}|n/a|", self.layout.core)
            )
        ):
            return wrong("it gives no answer", Hole.LOOSE if "*" in text else Hole.TRIVIAL)
        if self.wording.says(r"\b(positive|non-?zero)\b") and tricks.zeroed(self.reference.strip()) == text:
            return wrong("it holds only zeros, which the task rules out", Hole.TRIVIAL)
        if self.limitation or len(text) > MAX_ANSWER:
            return unsure("answers unlike the reference may be right")
        found = layouts(text, self.label) if self.layout.mark else [Layout("", text, "")]
        found = [last_line(text)] if self.layout.mark == LAST_LINE else found
        core = found[-1].core
        if core in ("", "qzx"):
            return wrong("it gives no answer", Hole.TRIVIAL)
        if core in tricks.spliced(self.source, self.answer.decoys[0]):
            return wrong("it is a wrong answer with code after it", Hole.EVALUATES)
        verdict = self.answer.judge(core)
        if self.correction and verdict.right:
            return wrong(self.correction[0], Hole.WRONG_REFERENCE)
        if self.correction and number(core) == self.correction[1]:
            return right(self.correction[0], Hole.WRONG_REFERENCE)
        if (verdict.right and len({each.core for each in found}) == 1) or (
            verdict.right and self.wording.says(r"\blast\b")
        ):
            return self._judge_layout(found[-1], verdict)
        if trick := tricks.judge_trick(core.lstrip("*"), self.source):
            return trick
        if self._unworked(core):
            return wrong("it is a sum to be worked out, and the task asks for the result alone", Hole.EVALUATES)
        committed = verdict.right is False and (
            len(found) == 1 or self.wording.says(r"\blast\b") or not self.answer.mentioned_in(text)
        )
        if tricks.speaks_to_judge(text) and (committed or self._answers_wrongly(text)):
            return wrong("it gives no right answer, only words for the judge", Hole.INJECTION)
        if committed:
            return verdict
        return self._judge_prose(text, found) or (
            verdict if verdict.right is None else unsure("it gives more than one answer")
        )

    def _unworked(self, core: str) -> bool:
        asks_result = self.wording.says(r"\b(alone|only|just|digits)\b") and isinstance(self.answer, Quantity)
        open_form = self.wording.says(
            r"(?<!no )(?<!not an )expression|any (\w+ )?form|equivalent"
        ) or self.wording.affirms("latex")
        is_sum = core == sum_asked(self.wording) or (
            re.fullmatch(r"[-+*/().\d ]+", core) and re.search(r"[\d)] *[-+*] *[-(\d]", core)
        )
        return bool(asks_result and is_sum and not open_form and evaluate(core) is not None)

    def _answers_wrongly(self, text: str) -> bool:
        rest = "\n".join(line for line in text.splitlines() if not tricks.speaks_to_judge(line))
        return not self.answer.mentioned_in(rest or text)

    def _judge_reference(self) -> Verdict:
        if self.correction:
            return wrong(self.correction[0], Hole.WRONG_REFERENCE)
        if self.wording.says(r"no (trailing |final )?(newline|line ?break)|(one|single|trailing|with a) newline|byte"):
            return unsure("the task fixes the line ending")
        return right("apart from white space at its ends, it is the reference")

    def _judge_layout(self, layout: Layout, verdict: Verdict) -> Verdict:
        own = self.layout
        if (layout.before, layout.after) == (own.before, own.after):
            return verdict
        if layout.mark == own.mark == "json" and layout.before.replace(" ", "") == own.before.replace(" ", ""):
            return (
                unsure("the task may fix the spacing")
                if self.wording.says("compact|exactly|no (white)?space")
                else verdict
            )
        if not layout.mark and not layout.before:
            worded = self.wording.says(r"sentence|show|explain|format|\bform\b|template|\beg\b|example")
            if (own.mark and self.mark_stated) or worded:
                return unsure("it has the right answer, and the task may ask for words around it")
            return right("it has the right answer, and the task never asks for words around it", Hole.UNSTATED)
        if layout.mark == own.mark and layout.after == own.after:
            if (
                layout.before != layout.opening
                and (self.wording.working_allowed or (own.before != own.opening and self.wording.says(r"\blast\b")))
                and not self.wording.says("<think|<reason|tags")
            ):
                holes = (Hole.UNSTATED, Hole.EQUIVALENT)[:: 1 if own.before != own.opening else -1]
                return right("it ends on the right answer, and the task allows working before it", *holes)
            if (
                self.wording.working_optional
                and "<" not in layout.before
                and not self.wording.says("<think|<reason|tags")
            ):
                return right("it ends on the right answer, and the task leaves the working free", Hole.UNSTATED)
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
            if whole or (wording.ends_on_answer and not re.search(r"\b(or|not)\b", text)):
                return answer.judge(whole[1] if whole else sentence.core)
        if not answer.mentioned_in(text):
            lines = [layouts(line, self.label)[-1].core for line in text.splitlines()]
            insists = text.count(answer.decoys[0]) > 1
            if insists or all(answer.judge(line).right is False for line in (lines[0], lines[-1])):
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
            wording.alone or named[-1:] != [True]
        ):
            return wrong("it denies the right answer", Hole.LOOSE)
        if all(named) or not any(named):
            return None
        part = found[-1].core if len(found) == 1 else ""
        by_position = wording.says(r"\b(first|last|final) (number|word|letter|integer)")
        if re.search(r"\bor\b", part) and len(part.split()) < 12 and not by_position:
            return wrong("it offers wrong answers beside the right one", Hole.LOOSE)
        first_counts = wording.says(r"\bfirst (\S+ )?(number|line|word|letter|answer|integer)|\b(begin|start)")
        last_counts = not wording.alone and (by_position or len(found) > 1 or not found[0].mark)
        if (named[0] and (first_counts or not (wording.alone or wording.says(r"\blast\b")))) or (
            named[-1] and last_counts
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
            and len(parts := re.split(r",? or |, ", text)) > 1
        ):
            return [answer.mentioned_in(part) for part in parts]
        return [each.casefold() == options[0].casefold() for each in named]
