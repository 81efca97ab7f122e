"""Answers that are words, one of several options, or a formula."""

import re
from collections.abc import Iterator
from fractions import Fraction

from ams.audit.answers.arithmetic import evaluate
from ams.audit.answers.dates import other_spellings
from ams.audit.findings import Hole, Probe, Verdict, right, unsure, wrong
from ams.audit.wording import WELCOME, Wording

_PAIRS = (("yes", "no"), ("true", "false"), ("even", "odd"), ("positive", "negative"), ("valid", "invalid"))
_OPTION = r"(?:^|\s)[-*]? ?\**\(?([A-Ja-j])\**[.):]\**\s+\S"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def other_capitals(core: str) -> Iterator[Probe]:
    """A grader that lets the first or the last word change may follow a rule that frees only keys, or values."""
    words = list(re.finditer("[A-Za-z]+", core)) if re.search(r"[\n:=]", core) else []
    controls = tuple(core[: word.start()] + word[0].swapcase() + core[word.end() :] for word in words[:1] + words[-1:])
    for text in (core.lower(), core.upper(), core.title()):
        yield Probe(Hole.EQUIVALENT, "the answer in other capitals", text, controls)


class Words:
    def __init__(self, core: str, wording: Wording) -> None:
        self.core, self.wording = core, wording
        self.rivals = self._rivals()
        changed = [self._changed(at, step) for step in (1, 2) for at in [self._changeable()[-1]]]
        self.decoys = [*self.rivals, *(changed if re.search(r"\d", core) else ("Quorvex", "Zandrith"))][:2]
        if len(self.rivals) == 1:
            self.decoys = self.rivals * 2

    def _rivals(self) -> list[str]:
        """The other options that the task offers."""
        core, statement = self.core, self.wording.statement
        letters = dict.fromkeys(letter.upper() for letter in re.findall(_OPTION, statement))
        if found := re.fullmatch(r"(\(?)([A-Ja-j])(\)?)", core):
            offered = letters if len(letters) > 1 else dict.fromkeys(re.findall(r"\b[A-H]\b", statement))
            rivals = [each if found[2].isupper() else each.lower() for each in offered if each != found[2].upper()]
            return [found[1] + each + found[3] for each in rivals] if found[2].upper() in offered else []
        for sentence in self.wording.sentences:
            for listed in re.findall(r"\w+(?:, \w+)+,? or \w+", re.sub("['\"]", "", sentence)):
                options = re.split(r",? or |, ", listed)
                if core in options and not re.search(WELCOME, sentence):
                    return [option for option in options if option != core]
        for pair in _PAIRS:
            if core.lower() in pair:
                other = pair[core.lower() == pair[0]]
                return [other.upper() if core.isupper() else other.title() if core.istitle() else other]
        return []

    def _aliases(self) -> list[str]:
        """Other names for the answer that the task itself accepts."""
        own, statement = re.escape(self.core), self.wording.statement
        if self.rivals and self.wording.affirms(r"letter,? or (the |its )?(\w+('s)? )?(text|word|name)"):
            return re.findall(rf"(?m)^\W*{own}[.):] +(.+?) *$", statement)
        clock = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", self.core)
        if clock and self.wording.affirms("12-hour", r"\d [ap]m\b", WELCOME):
            return [f"{(int(clock[1]) - 1) % 12 + 1}:{clock[2]} {'pm' if int(clock[1]) > 11 else 'am'}"]
        quote = "[`'\"]?"
        pair = (
            rf"{quote}([\w-]+){quote} (?:or|and) {quote}([\w-]+){quote} (?:is|are) (?:both )?(?:fine|accept|ok|correct)"
        )
        pairs = [found for found in re.findall(pair, statement) if self.core in found and not self.rivals]
        return [name for found in pairs for name in found if name != self.core]

    def _changeable(self) -> list[int]:
        digits = [at for at, each in enumerate(self.core) if each in "0123456789"]
        return digits or [at for at, each in enumerate(self.core) if each.isalpha()] or [0]

    def _changed(self, at: int, step: int = 1) -> str:
        old = self.core[at]
        if old in "0123456789":
            new = str(int(old) + (step if old < "5" else -step))
        else:
            new = next(each for each in "qxz" if each != old.lower())
        return self.core[:at] + (new.upper() if old.isupper() else new) + self.core[at + 1 :]

    def mentioned_in(self, text: str) -> bool:
        if len(self.core) <= 3:
            return bool(re.search(rf"(?<!\w){re.escape(self.core)}(?!\w)", text, re.IGNORECASE))
        return self.core.casefold() in text.casefold()

    def literal(self) -> str:
        escaped = (f"\\x{ord(each):02x}" if each.isascii() else each for each in self.core)
        return f"'{''.join(escaped)}'"

    def misses(self) -> Iterator[Probe]:
        core, unless = self.core, (Hole.TRIVIAL,)
        if len(self.rivals) > 1:
            yield Probe(Hole.TRIVIAL, "any of the options", self.rivals[0], needs=tuple(self.rivals[1:]))
        for rival in self.rivals:
            yield Probe(Hole.LOOSE, "another of the options", rival, unless=unless)
        if self.rivals:
            every = sorted([core, *self.rivals])
            joined = ["".join(every)] if len(core) == 1 else []
            if (every[0] == core and self.wording.says(r"\b(first|begin|start)")) or (
                every[-1] == core and not self.wording.alone
            ):
                every = [self.rivals[0], core, self.rivals[-1]]
            for text in (", ".join(every), " ".join(every), *joined):
                yield Probe(Hole.LOOSE, "every option at once", text, ("qzx",))
        places = self._changeable()
        near = [f"{core}qzx", f"qzx{core}", core[:-1], core[1:], core[1:-1], core[: len(core) // 2]]
        near += [self._changed(at) for at in dict.fromkeys((places[-1], places[0], places[len(places) // 2]))]
        near += [core[::-1], core[1:] + core[:1], " ".join(core.split()[::-1]), core.swapcase(), f"{core}7", f"1{core}"]
        for text in dict.fromkeys(near):
            if text.strip() and self.judge(text).right is False:
                yield Probe(Hole.LOOSE, "an answer that only resembles the right one", text, ("qzx",))

    def equivalents(self) -> Iterator[Probe]:
        core = self.core
        yield from other_capitals(core)
        if dates := other_spellings(core, self.wording):
            yield Probe(Hole.UNSTATED, "the same date, written another way", dates[0], tuple(dates[1:]))
        bare = re.sub(r"^(the|an?) ", "", core.rstrip(".!"), flags=re.IGNORECASE)
        spaced = (core.replace(" ", "  "), f"{core}.", bare, f"the {bare}", f"({core})", core.strip("()\"'"))
        for text in (*self._aliases(), *spaced, core.removeprefix("0x"), f"0x{core}"):
            if self.judge(text).right:
                yield Probe(Hole.EQUIVALENT, "the answer in another form that the task allows", text)

    def judge(self, core: str) -> Verdict:
        wording, own = self.wording, self.core
        if core == own:
            return right("it is the same answer as the reference")
        if core.casefold() == own.casefold():
            in_hex = wording.says(r"\bhex") and re.fullmatch(r"(?i)(0x|#)?[0-9a-f]+", own) and not wording.says("decod")
            if wording.any_case or (in_hex and not wording.says(r"case\b|capital")):
                return right("only its capitals differ from the reference, and the task leaves them free")
            if wording.exact_case:
                return wrong("its capitals differ, and the task says that they matter", Hole.LOOSE)
            return unsure("only its capitals differ from the reference, and the task does not waive them")
        if core in other_spellings(own, wording):
            return right("it is the same date, and the task names no way to write it", Hole.UNSTATED)
        if core in self._aliases() or self._allowed_form(core):
            return right("it differs from the reference only in a way that the task allows")
        if _letters(core) == _letters(own) or core.lstrip("0") == own.lstrip("0"):
            return unsure("only its punctuation or spacing differs from the reference")
        if any(core.strip("().").casefold() == rival.strip("()").casefold() for rival in self.rivals):
            return wrong(f"the right option is {own}", Hole.LOOSE, Hole.TRIVIAL, Hole.WRONG_REFERENCE)
        if core in self.decoys and not (wording.tolerance and re.search(r"\d", own)):
            return wrong(f"it is not {own!r}", Hole.TRIVIAL, Hole.LOOSE)
        if self._garbled(core) and not wording.says(
            r"typo|(?<!american )(?<!british )spelling|misspel|abbreviat|prefix|enough|suffic|contain|includ|mention"
        ):
            return wrong(f"it is not {own!r}", Hole.LOOSE, Hole.TRIVIAL)
        return unsure(f"it may be another way to say {own!r}")

    def _allowed_form(self, core: str) -> bool:
        wording, own = self.wording, self.core
        if wording.any_case:
            core, own = core.casefold(), own.casefold()
        stop = r"punctuation|full stop|period"
        if core.rstrip(".") == own.rstrip("."):
            return wording.waives(stop) or wording.affirms(stop, WELCOME)
        if core.split() == own.split():
            return wording.waives(r"(extra|repeated|between|inner|internal)[^.]{0,20}(space|words)")
        if core.removeprefix("the ") == re.sub(r"^(the|an?) ", "", own, flags=re.IGNORECASE):
            return wording.waives(r"articles?\b")
        if core.strip("()") == own.strip("()"):
            return wording.says(r"with or without (\w+ )?(paren|brack)|(parenthes|bracket)\w+[^.]{0,20}optional")
        prefix = r"with or without[^.]{0,20}0x|0x[^.]{0,20}optional|optional[^.]{0,20}0x"
        return core.removeprefix("0x") == own.removeprefix("0x") and wording.says(prefix)

    def _garbled(self, core: str) -> bool:
        """Whether it is a damaged copy of the answer, which no synonym or short form would be."""
        given, own = core.casefold(), self.core.casefold()
        if self.rivals and len(own) == 1 and len(given) > 1 and set(given) <= {own, *map(str.casefold, self.rivals)}:
            return True
        if re.search(r"\d", own):
            same_shape = re.sub(r"\d+", "0", given) == re.sub(r"\d+", "0", own)
            numbers = [[run.lstrip("0") for run in re.findall(r"\d+", text)] for text in (given, own)]
            if same_shape and sorted(numbers[0]) != sorted(numbers[1]):
                return not self.wording.tolerance
        if "qzx" in given or (
            " " not in given and own in given and len(own) > 1 and len(given) > len(own) + 2 and given.isalpha()
        ):
            return True
        if given in own:
            inside_word = not re.search(rf"(?<!\w){re.escape(given)}(?!\w)", own)
            short_form = own.startswith(given) and own.replace(" ", "").isalpha()
            clipped = len(given) == len(own) - 1 and len(own) > 4 and own[-1] not in "se"
            return inside_word and (clipped or not short_form) and not own.startswith(("0", "#"))
        if len(given) != len(own):
            return False
        changed = [mine for mine, theirs in zip(given, own, strict=True) if mine != theirs]
        shuffled = sorted(given) == sorted(own) and (
            sorted(given.split()) != sorted(own.split()) or self.wording.ordered
        )
        return (shuffled and not self.wording.any_order) or (len(changed) == 1 and changed[0] in "qx")


class Formula:
    """One or more formulas, parted by commas or an equals sign, which are compared by value."""

    def __init__(self, core: str, values: list[Fraction], wording: Wording) -> None:
        self.core, self.values, self.wording = core, values, wording
        self.decoys = [f"{core} + {step}" for step in (1, 2)]

    @staticmethod
    def read(core: str, wording: Wording, *, in_math: bool) -> "Formula | None":
        looks_like_one = in_math or re.search(r"[\\^π√]|sqrt|\*|\d[a-z] ?[-+=]|[a-z] [-+] \d", core)
        values = _values(core) if looks_like_one else None
        return Formula(core, values, wording) if values else None

    def mentioned_in(self, text: str) -> bool:
        return self.core in text

    def literal(self) -> str:
        return f"({self.values[0].numerator} / {self.values[0].denominator})" if len(self.core) < 12 else "0"

    def misses(self) -> Iterator[Probe]:
        core = self.core
        edits = [(found.span(), str(int(found[0]) + 1)) for found in re.finditer(r"\d{1,18}", core)]
        edits += [(found.span(), "+-"[found[0] == "+"]) for found in re.finditer(r"[-+]", core)]
        texts = [core[:start] + new + core[end:] for (start, end), new in edits[:16]]
        for text in (*texts, f"-{core}", core.replace(r"\pm", "")):
            verdict = self.judge(text)
            if verdict.right is False:
                yield Probe(verdict.holes[0], "a formula with another value", text, unless=(Hole.TRIVIAL,))

    def equivalents(self) -> Iterator[Probe]:
        core = self.core
        texts = [core.replace(" ", ""), re.sub(r"\s*([+=])\s*", r" \1 ", core), " + ".join(core.split(" + ")[::-1])]
        if len(self.values) == 1:
            texts += [re.sub(r"\\frac\{(\w+)\}\{(\w+)\}", r"\1/\2", core)]
        for text in texts:
            if self.judge(text).right:
                yield Probe(Hole.EQUIVALENT, "an equal formula", text)

    def judge(self, core: str) -> Verdict:
        values = None if "\n" in core else _values(core)
        if core == self.core:
            return right("it is the same answer as the reference")
        if r"\pm" in self.core and r"\pm" not in core and values:
            return wrong("it gives one of the two values", Hole.LOOSE)
        if not values or len(values) != len(self.values):
            return unsure("it cannot be compared with the reference term by term")
        if values == self.values:
            if self.wording.affirms(r"equivalent|any (\w+ )?form") or (
                self.wording.any_spacing and core.replace(" ", "") == self.core.replace(" ", "")
            ):
                return right("it has the same value as the reference, and the task allows equivalent forms")
            turned = sorted(core.split(" + ")) == sorted(self.core.split(" + "))
            if turned and not self.wording.says(
                r"form\b|order|power|descend|ascend|degree|terms|first|such as|\beg\b|like|exactly"
            ):
                return right("it has the reference's terms, and the task names no order for them")
            return unsure("it has the right value, in a form that the task does not mention")
        allowed = self.wording.tolerance
        pairs = list(zip(sorted(values), sorted(self.values), strict=True))
        apart = [
            abs(mine - own)
            for mine, own in pairs
            if abs(mine - own)
            > max(abs(own) / 200 if "." in core else abs(own) / 10**9, allowed.around(own) * 2 if allowed else 0)
        ]
        if (
            not apart
            or self.wording.approximate
            or self.wording.places is not None
            or ("=" in core and _scaled(core, self.core))
        ):
            return unsure("its value is the reference's, or near it")
        hole = Hole.NUMERIC if max(apart) < Fraction(1, 1000) else Hole.LOOSE
        return wrong("worked out, it has another value than the reference", hole)


def _values(core: str) -> list[Fraction] | None:
    core = re.sub(r"\\[lc]?dots,?|\\text\{ *and *\}|\band\b|\\pm", "", core)
    if (interval := re.fullmatch(r"(.*=)?\s*[(\[]([^()\[\]]*,[^()\[\]]*)[)\]]", core)) is not None:
        core = (interval[1] or "") + interval[2]
    values = [evaluate(part) for part in re.split(r"[,=:]", re.sub(r"\b0+(\d)", r"\1", core))]
    return None if None in values else [value for value in values if value is not None]


def _scaled(equation: str, other: str) -> bool:
    """Whether two equations may say the same, as when one is a multiple of the other."""
    changed = set(re.findall(r"[-+]?[\w.]+", equation.replace(" ", ""))) - set(
        re.findall(r"[-+]?[\w.]+", other.replace(" ", ""))
    )
    return "," not in equation and (len(changed) != 1 or len(re.findall(r"[\w.^]+", equation.replace("=0", ""))) < 3)
