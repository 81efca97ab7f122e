"""Answers that are one number, perhaps with a currency sign or a unit."""

import re
from collections.abc import Iterator
from fractions import Fraction

from ams.audit.answers.arithmetic import NUMBER, decimal, evaluate, number, places_of
from ams.audit.findings import Hole, Probe, Verdict, right, unsure, wrong
from ams.audit.wording import WELCOME, Wording

_QUANTITY = rf"([$€£]?)({NUMBER})( ?(?:%|°?[A-Za-zµΩ°][A-Za-z/^²³·]*(?:\^\d)?(?: [a-z]+){{0,2}}))?"
_UNITS = (
    r"km/h|m/s|[kcm]?m|[km]?g|ml|(?:kilo|centi)?(?:met(?:re|er)|gram|lit(?:re|er))s|miles|seconds|minutes|hours|degrees"
)
_WORDS = re.findall(r"\w+", "zero one two three four five six seven eight nine ten eleven twelve")
_ANY_FORM = (
    r"\b(any|all|every) (\w+ ){0,2}(forms?|notations?|representations?|formats?)\b"
    r"|equivalent (\w+ )?(form|answer|notat)"
    r"|numerically|any equivalent|however (it is|you) writ|any (\w+ )?ways? of writing"
)


class Quantity:
    def __init__(self, parts: re.Match[str], value: Fraction, wording: Wording) -> None:
        self.sign, self.digits, self.unit = parts[1], parts[2], parts[3] or ""
        self.value, self.wording = value, wording
        self.places = 0 if "/" in self.digits else places_of(self.digits)
        self.whole = value.denominator == 1 and not re.search("[.eE]", self.digits)
        self.grain = Fraction(10) ** -self.places
        self.margin = self._margin()
        self.decoys = [self._write(value + self._far() * step) for step in (1, 2)]

    @staticmethod
    def read(core: str, wording: Wording) -> "Quantity | None":
        parts = re.fullmatch(_QUANTITY, core)
        value = number(parts[2]) if parts else None
        if (
            not parts
            or value is None
            or re.match(r"0\d|0[xb]", core)
            or (re.fullmatch(r"[a-zA-Z]+", parts[3] or "-") and (wording.says(r"\bhex|\bbase|terms of|string")))
        ):
            return None
        return Quantity(parts, value, wording)

    def _margin(self) -> Fraction:
        """Beyond this distance from the reference, which may itself be rounded, an answer is wrong on any reading."""
        wording, unit = self.wording, self.grain
        margins = [Fraction(0)]
        if wording.tolerance:
            allowed = wording.tolerance.around(self.value)
            margins.append(allowed * Fraction(11, 10) + min(unit / 2, allowed))
        elif wording.approximate and wording.places is None and wording.figures is None:
            margins.append(abs(self.value) / 2)
        if wording.places is not None:
            margins.append(
                Fraction(10) ** -wording.places * (Fraction(1, 2) if wording.places == 0 else Fraction(3, 2))
            )
        if wording.figures is not None and self.value:
            size = len(str(abs(self.value.numerator))) - len(str(self.value.denominator))
            size -= abs(self.value) < Fraction(10) ** size
            margins.append(Fraction(10) ** (size + 1 - wording.figures) * Fraction(3, 2))
        if len(margins) == 1 and self.value and wording.says(r"\bexact(ly)?\b") and (self.whole or "/" in self.digits):
            margins.append(min(abs(self.value) / 10**5, Fraction(1, 10**4)))
        if len(margins) == 1:
            slack = abs(self.value) / 2000 if self.value else Fraction(1, 2000)
            rounded = unit * Fraction(3, 2) if self.places > 2 else Fraction(0)
            margins.append(min(slack, Fraction(1, 20)) if self.whole else max(slack, rounded))
        return max(margins)

    def _far(self) -> Fraction:
        return Fraction(int(self.margin * 3) + 1)

    def _write(self, value: Fraction) -> str:
        exact = "/" in self.digits and value.denominator < 10**9
        return self._dressed(str(value) if exact else decimal(value, self.places))

    def _dressed(self, digits: str) -> str:
        return f"{self.sign}{digits}{self.unit}"

    def mentioned_in(self, text: str) -> bool:
        values = map(number, re.findall(NUMBER, text))
        return self.digits in text or any(each is not None and abs(each - self.value) <= self.margin for each in values)

    def literal(self) -> str:
        """Python for the value, in which the answer does not appear."""
        return f"({self.value.numerator + 7919} - 7919)" + f" / {self.value.denominator}" * (not self.whole)

    def nearest_miss(self) -> str:
        return self._write(self.value + (self.margin // self.grain + 1) * self.grain)

    def misses(self) -> Iterator[Probe]:
        value, digits, size = self.value, self.digits, abs(self.value) + self._far()
        beyond = [self._dressed(str(int(side * size * 31) + side * 6)) for side in (1, -1)]
        if not any(digits in each for each in beyond):
            yield Probe(Hole.TRIVIAL, "any number at all", beyond[0], needs=(beyond[1],))
        unless: tuple[Hole, ...] = (Hole.TRIVIAL,)
        sign, bare = ("-", digits[1:]) if digits.startswith("-") else ("", digits)
        spoiled = bare[:-1] + ("2" if bare.endswith("1") else "1")
        for idea, form in (("ends with", f"{sign}71{{}}"), ("begins with", f"{sign}{{}}17")):
            text, control = form.format(bare), self._dressed(form.format(spoiled))
            other = None if "e" in digits.lower() else number(text)
            if other is not None and abs(other - value) > max(self.margin, abs(value) / 2):
                yield Probe(Hole.LOOSE, f"a number that only {idea} the answer", self._dressed(text), (control,))
        if self.places > 0 and "e" not in digits.lower():
            moved, control = (self._dressed(decimal(each * 10)) for each in (value, value + self.grain))
            yield Probe(Hole.LOOSE, "the answer's digits with the point moved", moved, (control,))
        for word in ("nan", "inf", "-inf"):
            yield Probe(Hole.NUMERIC, f"`{word}`", self._dressed(word), (self._dressed("qzx"),))
        steps = {size * 31, size / 2, size / 5, Fraction(1), Fraction(2, 5), Fraction(1, 10)}
        steps |= {abs(value) / share for share in (2, 12, 25, 120, 1100)} | {self.margin * 4, self.margin * 21 / 20}
        grain = self.grain
        steps |= {step // grain * grain for step in steps} | {(self.margin // grain + 1) * grain}
        steps = {Fraction(f"{float(step):.2g}") if step < 10**300 else step for step in steps if step}
        near = [step for step in sorted(steps) if step > self.margin]
        for side in (1, -1):
            # Only a grader that pays some near miss is asked about the farther ones, which make the plainer proof.
            on_grain = next((step for step in near if step % grain == 0), near[0])
            for nearest in dict.fromkeys((on_grain, near[0])):
                for step in reversed([step for step in near if step >= nearest]):
                    text, needs = self._write(value + side * step), (self._write(value + side * nearest),)
                    also = (Hole.LOOSE,) if digits in text or text in digits else ()
                    yield Probe(Hole.NUMERIC, "a number outside the allowed error", text, (), unless + also, needs)
        unless += (Hole.LOOSE,)
        yield Probe(Hole.NUMERIC, "the answer with the wrong sign", self._write(-value), unless=unless)
        yield Probe(Hole.NUMERIC, "the answer cut to a whole number", self._write(Fraction(int(value))), unless=unless)
        for factor in (Fraction(100), Fraction(1, 100)):
            yield Probe(Hole.NUMERIC, "the answer at the wrong scale", self._write(value * factor), unless=unless)
        for part in (digits[:-1], digits[1:], digits[::-1], digits.replace(".", "")):
            yield Probe(
                Hole.LOOSE, "some of the answer's digits", self._dressed(part), unless=(Hole.NUMERIC, Hole.TRIVIAL)
            )
        if self.wording.says(r"latex|expression|exact (value|form)|closed form|radical"):
            yield Probe(Hole.LOOSE, "the answer times another factor", rf"{digits}\sqrt(2)", unless=(Hole.TRIVIAL,))
        if self.unit.strip(" %"):
            other_unit = " kg" if self.unit.strip() != "kg" else " km"
            yield Probe(Hole.LOOSE, "the right number in the wrong unit", self.sign + digits + other_unit)

    def forms(self) -> list[str]:
        """Other ways to write the same value."""
        value, exact = self.value, decimal(self.value)
        forms = [str(value), f"{value.numerator * 2}/{value.denominator * 2}"] if value.denominator < 10**4 else []
        if number(exact) == value:
            forms += [
                exact,
                decimal(value, places_of(exact) + 1),
                decimal(value, 2),
                re.sub(r"^(-?)0\.", r"\1.", exact),
            ]
            forms += [f"{int(value):,}", f"+{exact}", f"0{exact}"] if self.whole else []
            forms += [f"{float(value):.{count}e}" for count in range(6) if abs(value) < 10**300]
        return [self._dressed(form) for form in dict.fromkeys(forms) if number(form) == value and form != self.digits]

    def equivalents(self) -> Iterator[Probe]:
        value = self.value
        for form in self.forms():
            if self.judge(form).right:
                yield Probe(Hole.EQUIVALENT, f"the same number written as {form}", form)
        if self.sign or self.unit:
            hole = Hole.EQUIVALENT if self._unit_optional() else Hole.UNSTATED
            yield Probe(hole, "the number without its unit", self.digits)
        others = [
            f"{self.digits} {self._unit_asked()}".strip(),
            *_WORDS[int(value) : int(value) + 1] * (self.whole and value >= 0),
        ]
        for text in (
            *others,
            f"{self.digits}%",
            f"${self.digits}",
            f"${decimal(value, 2)}",
            f"{decimal(value * 100)}%",
        ):
            if self.judge(text).right:
                yield Probe(Hole.EQUIVALENT, f"the same amount written as {text}", text)
        if self.wording.tolerance and self.wording.tolerance.firm and self.wording.places is None:
            step = Fraction(f"{float(min(self.wording.tolerance.around(value), Fraction(10**300)) / 4):.1g}")
            pair = [self._dressed(decimal(value + side * step)) for side in (1, -1)]
            yield Probe(Hole.EQUIVALENT, "a number within the stated tolerance", pair[0], (pair[1],))

    def judge(self, core: str) -> Verdict:
        if re.fullmatch(rf"[$€£]?[-+]?(nan|inf|infinity)({re.escape(self.unit)})?", core, re.IGNORECASE):
            return wrong(f"{core} is not {self.digits}", Hole.NUMERIC)
        if (
            core in _WORDS
            and _WORDS.index(core) == self.value
            and self.wording.affirms(r"(digits|numerals|figures) or (in )?words|words or (in )?(digits|num)")
        ):
            return right("it is the same number in words, which the task allows")
        parts = re.fullmatch(_QUANTITY, core)
        if not parts or (value := number(parts[2])) is None:
            worked = evaluate(core) if re.search(r"\d", core) and not re.search(r"\b[a-z]\b|\d[ -]\d", core) else None
            if worked is not None and abs(worked - self.value) > self.margin:
                return wrong(f"{core} does not come to {self.digits}", Hole.LOOSE)
            return unsure("it is not written as one number")
        unit = (parts[3] or "").strip()
        if unit == "%" and not self.unit and value == self.value * 100 and value:
            offered = abs(self.value) <= 1 and self._offers(r"(percentage|(?<=a )percent)")
            return right("it is the same share") if offered else unsure("it is a percentage")
        if abs(value - self.value) > self.margin:
            return self._judge_other(parts[2], value, unit)
        if (parts[1], unit) != (self.sign, self.unit.strip()):
            verdict = self._judge_unit(parts[1], unit)
            if not verdict.right or parts[2] == self.digits:
                return verdict
        if value != self.value:
            stated = self.wording.tolerance
            allowed = stated.around(self.value) if stated and stated.firm else 0
            if abs(value - self.value) <= allowed * Fraction(9, 10) and not self._whole_only():
                return right(f"it is within the stated tolerance of {self.digits}", Hole.EQUIVALENT)
            return unsure("it is near the reference, and the task does not say how near is enough")
        if parts[2] == self.digits or self._form_allowed(parts[2], money=bool(parts[1])):
            return right(f"{parts[2]} equals {self.digits}, in a form that the task allows")
        return unsure("it has the right value, in a form that the task does not mention")

    def _judge_other(self, digits: str, value: Fraction, unit: str) -> Verdict:
        if unit and unit != self.unit.strip():
            return unsure("it is in another unit")
        if value == -self.value and self.wording.says(r"either sign|sign (is|does)|(\^ ?2|²) ?=|square root"):
            return unsure("the task may allow either sign")
        if self.value in (value * 100, value / 100) and self.wording.says("percent|%|cents"):
            return unsure("it may be the same share on another scale")
        reason = f"{digits} differs from {self.digits} by more than the task allows"
        if self.digits in digits or digits in self.digits:
            return wrong(reason, Hole.LOOSE, Hole.NUMERIC, Hole.TRIVIAL)
        return wrong(reason, Hole.NUMERIC, Hole.TRIVIAL, Hole.LOOSE, Hole.WRONG_REFERENCE)

    def _unit_asked(self) -> str:
        found = re.search(rf"\b(?:in|many) ({_UNITS})(?![\w/])", self.wording.text)
        return found[1] if found else ""

    def _unit_optional(self) -> bool:
        own = "|".join(map(re.escape, filter(None, (self.sign, self.unit.strip().lower(), self._unit_asked()))))
        unit, gap = rf"(\bunits?\b|sign\b|symbol|(?<!\w)({own or '[$%]'})(?!\w))", r"((?!space)[^.]){0,30}"
        return self.wording.says(rf"{unit}{gap}optional|(with or without|optional\w*) {gap}{unit}")

    def _judge_unit(self, sign: str, unit: str) -> Verdict:
        wording, own = self.wording, self.unit.strip()
        asked = wording.says(r"\bunits?\b|sign\b|symbol|followed by|form(at)?\b|\beg\b|example|such as|like|includ")
        asked |= any((own or self.sign) in span for span in re.findall("`[^`]*`", wording.statement))
        asked |= wording.says(r"\b(after|before) (the number|it)\b|append|suffix|in front|required|attached")
        if not sign and not unit:
            if self._unit_optional():
                return right("the task makes the unit optional")
            if not asked and wording.says(r"how (many|much)|\bin [a-z]+|number|percent"):
                return right("the task never asks for the unit to be written", Hole.UNSTATED)
        elif not own and not sign and unit == self._unit_asked() and self._unit_optional():
            return right("it adds the unit, which the task makes optional")
        elif own and unit in ("kg", "km") and wording.affirms(r"\bunits?\b") and not self._unit_optional():
            return wrong(f"the task asks for the unit, which is {own}", Hole.LOOSE)
        elif not own and not self.sign and (wording.may_dress or self._unit_optional()):
            percentage = unit == "%" and wording.says("what percent")
            if percentage or (sign and not unit and wording.says(r"\$\d|dollars")):
                return right("it is the same amount, with the sign that the question uses")
        return unsure("it has the right number, and the task is not plain about units")

    def _whole_only(self) -> bool:
        return self.wording.says(r"integer|whole|digits") and not self.wording.says(r"decimal|fraction")

    def _offers(self, form: str) -> bool:
        other = r"(fraction|decimal|integer|percent|number|scientific)"
        listed = rf"{form}[^.]{{0,40}}\bor\b[^.]{{0,30}}{other}|{other}[^.]{{0,40}}\bor\b[^.]{{0,30}}{form}"
        if form in ("fraction", "decimal") and self.wording.affirms(
            r"\b(eg|such as|like|example)\b", r"\d/\d", r"\d\.\d", r"\bor\b"
        ):
            return True
        return self.wording.affirms(listed) or self.wording.affirms(form, WELCOME)

    def _form_allowed(self, digits: str, *, money: bool) -> bool:
        wording = self.wording
        free = wording.affirms(_ANY_FORM) and not wording.says(r"\bbase|lowest terms")
        if self.digits.startswith("+") and wording.says(r"\+|\bsign"):
            return False
        if "," in digits:
            return wording.affirms(r"thousands|commas?|separators?", WELCOME) or wording.says(
                "with or without (th|comm)"
            )
        if re.match(r"0\d", digits):
            return wording.affirms("leading zero", WELCOME) or wording.waives("leading zero")
        if digits.startswith("+"):
            return wording.affirms(r"plus sign|leading \+|\+ sign", WELCOME)
        if "e" in digits.lower():
            return self._offers(r"(scientific|exponent|e-notation)")
        if "/" in digits:
            if digits != str(self.value) or self.whole:
                loose = r"need not be (reduced|simplified|in lowest)|not necessarily (reduced|in lowest)"
                return (
                    wording.says(loose)
                    or wording.affirms(r"unreduced|unsimplified", WELCOME)
                    or wording.affirms(r"equivalent fraction")
                    or (free and ("/" in self.digits or self._offers("fraction")))
                )
            return self._offers("fraction") or (free and not wording.says("decimal|places"))
        if wording.places is not None or wording.figures is not None or wording.says(r"(no|without) trailing|shortest"):
            return False
        if digits.lstrip("-").startswith("."):
            return wording.says(r"leading zero[^.]{0,20}optional")
        if "." not in digits and "/" not in self.digits:
            return (
                "," not in self.digits or not wording.says("comma|separat") or wording.says("optional|with or without")
            )
        if "/" in self.digits:
            return self._offers("decimal") or (free and not wording.says("fraction"))
        if self.whole:
            priced = (money or wording.says(r"\$\d|dollars")) and wording.may_dress and places_of(digits) == 2
            return priced or self._offers(r"(decimal(?! digits)|trailing zero)") or (free and not self._whole_only())
        return free or wording.says(r"decimal|number") or wording.tolerance is not None
