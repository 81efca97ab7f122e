"""Answers that are a list of items."""

import re
from collections.abc import Iterator
from typing import Any

from ams.audit.answers.arithmetic import NUMBER, number
from ams.audit.answers.numbers import Quantity
from ams.audit.answers.words import Words, other_capitals
from ams.audit.findings import Hole, Probe, Verdict, right, unsure, wrong
from ams.audit.wording import Wording

MAX_PARTS_TRIED = 10
_SET_LIKE = r"\b(all|every|set of|factors|divisors|roots|solutions|which of)\b"
_IMPLIED_ORDER = (
    r"first|sequence|then\b|respectively|next|from \w+ to|path|steps|\brank|\beach\b|follow|appear"
    r"|going|wards|chronolog|\bas \w+, ?\w+|\b[a-z], ?[a-z]\b|coefficient|coordinate|component|digits of"
)


def _single(text: str, wording: Wording) -> Quantity | Words:
    return Quantity.read(text, wording) or Words(text, wording)


def judge_item(given: str, own: str, wording: Wording) -> Verdict:
    if given == own or not own:
        return right("the same") if given == own else unsure("the reference has nothing there")
    if given in ("Quorvex", "Zandrith"):
        return wrong(f"it has {given!r} for {own!r}", Hole.LOOSE)
    return _single(own, wording).judge(given)


def order_verdict(wording: Wording, items: list[Any]) -> Verdict:
    if wording.any_order:
        return right("it has the reference's items, and the task allows any order")
    if wording.ordered or (wording.says(r"sequence|respectively|\bpath\b(?! graph)") and not wording.maybe_any_order):
        return wrong("its items are out of the order that the task asks for", Hole.LOOSE)
    keys = [number(str(item)) or str(item) for item in items]
    in_order = len(set(map(type, keys))) == 1 and keys == sorted(keys)
    set_like = wording.says(_SET_LIKE) or (len(items) > 2 and wording.says(r"\bwhich \w+s\b[^.]*\?"))
    if in_order and set_like and not wording.speaks_of_order and not wording.says(_IMPLIED_ORDER):
        return right("it has the reference's items, and the task names no order")
    return unsure("its items are in another order, which the task neither allows nor forbids")


class Items:
    def __init__(self, core: str, brackets: tuple[str, str], separator: str, wording: Wording) -> None:
        self.core, self.brackets, self.separator, self.wording = core, brackets, separator, wording
        self.items = self._split(core)
        self.headed = separator == "\n" and (wording.says(r"head(er|ing)|csv|first (line|row)|table"))
        self.extra = self._stranger()
        self.decoys = [self._join([*self.items[:-1], decoy]) for decoy in self.extra]

    @staticmethod
    def read(core: str, wording: Wording) -> "Items | None":
        brackets = (core[0], core[-1]) if core[0] + core[-1] in ("[]", "()", "{}") else ("", "")
        separator = re.search(r"\n", core) or re.search(r" ?(;|->) ?", core) or re.search(r" ?, ?", core)
        listed = wording.says(r"separat|\blist\b|per line|\border\b")
        if not separator and (
            re.fullmatch(rf"{NUMBER}( {NUMBER})+", core) or wording.says(r"separated by (\w+ )?space|space-sep")
        ):
            separator = re.search(" ", core)
        if not separator or not (listed or not re.search("[A-Za-z]", core)):
            return None
        listing = Items(core, brackets, separator[0], wording)
        return listing if listing.items else None

    def _split(self, core: str) -> list[str]:
        inner = core.removeprefix(self.brackets[0]).removesuffix(self.brackets[1])
        mark = self.separator.strip(" ")
        return [item.strip() for item in inner.split(mark or None) if item.strip()]

    def _join(self, items: list[str], separator: str = "") -> str:
        return self.brackets[0] + (separator or self.separator).join(items) + self.brackets[1]

    def _stranger(self) -> list[str]:
        """Two items that do not belong."""
        values = [value for value in map(number, self.items) if value is not None]
        if values and len(values) == len(self.items):
            return [str(int(max(map(abs, values)) * 2) + step) for step in (7, 9)]
        return ["Quorvex", "Zandrith"]

    def mentioned_in(self, text: str) -> bool:
        return all(item.casefold() in text.casefold() for item in self.items)

    def literal(self) -> str:
        inner = ", ".join(item if number(item) is not None else repr(item) for item in self.items)
        return f"[{inner}]" if self.brackets[0] == "[" else f"({inner})"

    def _trivial_factors(self) -> list[str]:
        asked = self.wording.says(r"product|factor") and self.wording.says(
            r"(greater than|above|>) (1|one)\b|non-?trivial"
        )
        whole = len(self.items) == 2 and all(re.fullmatch(r"[0-9]{1,30}", item) for item in self.items)
        return ["1", str(int(self.items[0]) * int(self.items[1]))] if asked and whole else []

    def misses(self) -> Iterator[Probe]:
        items, unless = self.items, (Hole.TRIVIAL,)
        lists = {
            "a list with items that do not belong": [*items, *self.extra],
            "a list with a wrong first item": [self.extra[0], *items],
        }
        lists |= {"a list without its last item": items[:-1], "a list without its first item": items[1:]}
        lists |= {"the first item alone": items[:1], "a list in the wrong order": items[::-1]}
        lists["a list with its last two items swapped"] = [*items[:-2], *items[:-3:-1]]
        lists["a list with two middle items swapped"] = [*items[:1], *items[2:0:-1], *items[3:]]
        for idea, changed in lists.items():
            if changed and (verdict := self.judge(self._join(changed))).right is False and verdict.holes:
                yield Probe(Hole.LOOSE, idea, self._join(changed), ("qzx",))
        if len(items) > 1 and all(re.fullmatch(r"-?\d{1,18}", item) for item in items):
            cancelling = [str(int(items[0]) + 79), str(int(items[1]) - 79), *items[2:]]
            yield Probe(Hole.NUMERIC, "errors that cancel out", self._join(cancelling), unless=(*unless, Hole.LOOSE))
        if factors := self._trivial_factors():
            yield Probe(Hole.TRIVIAL, "the number times 1", self._join(factors))
        for at in _spread(len(items)):
            single = _single(items[at], self.wording)
            texts = [(Hole.LOOSE, single.decoys[0])]
            if isinstance(single, Quantity):
                hole = Hole.LOOSE if single.whole else Hole.NUMERIC
                texts = [(hole, single.decoys[0]), (hole, single.nearest_miss()), (Hole.NUMERIC, "nan")]
            for hole, text in texts:
                changed = [*items[:at], text, *items[at + 1 :]]
                yield Probe(hole, "a list with one item wrong", self._join(changed), unless=(*unless, Hole.LOOSE))

    def equivalents(self) -> Iterator[Probe]:
        items, mark = self.items, self.separator.strip(" ")
        head, rows = items[: self.headed], items[self.headed :]
        for changed in (head + rows[::-1], head + rows[1:] + rows[:1]):
            if (verdict := self.judge(self._join(changed))).right:
                yield Probe(verdict.holes[0], "the same items in another order", self._join(changed))
        for separator in (mark, f"{mark} ") if mark.strip() else ():
            yield Probe(Hole.EQUIVALENT, "the same items with other spacing", self._join(items, separator))
        yield from other_capitals(self.core) if self.wording.any_case else ()

    def judge(self, core: str) -> Verdict:
        wording, items, own = self.wording, self._split(core), self.items
        if items and items == self._trivial_factors():
            return wrong("it has 1 for a factor, which the task rules out", Hole.TRIVIAL)
        if wording.any_case:
            items, own = [item.casefold() for item in items], [item.casefold() for item in own]
        if len(items) != len(own):
            if set(items) == set(own) or not set(items) & set(own) or wording.says(r"at least|up to \w+ of|partial"):
                return unsure("it may list the same items in another way")
            if len(items) < len(own) and not set(items) <= set(own):
                return unsure("it may part the same items in another way")
            return wrong(f"it has {len(items)} items, and the answer has {len(own)}", Hole.LOOSE)
        if items != own and sorted(items) == sorted(own):
            moved = self.headed and items[0] != own[0]
            return unsure("its first line may be a header") if moved else order_verdict(wording, own)
        if wording.any_order:
            items, own = [each for each in items if each not in own], [each for each in own if each not in items]
            if len(items) != len(own) or len(items) > 1:
                return unsure("several items differ")
        verdicts = [judge_item(given, mine, wording) for given, mine in zip(items, own, strict=True)]
        if any(verdict.right is False for verdict in verdicts):
            worst = next(verdict for verdict in verdicts if verdict.right is False)
            return wrong(worst.reason, Hole.LOOSE, Hole.NUMERIC)
        if not all(verdict.right for verdict in verdicts):
            return unsure("an item is written in another way")
        same_spacing = core == self._join(self._split(core))
        tight = (
            core == self._join(self._split(core), ",")
            and wording.says("comma")
            and not wording.says(r"space|\w, \w+, \w")
        )
        if same_spacing or tight or wording.any_spacing:
            return right("it has the reference's items, written as the task allows")
        return unsure("only its spacing differs from the reference, and the task does not waive that")


def _spread(count: int) -> list[int]:
    return sorted({at * (count - 1) // (MAX_PARTS_TRIED - 1) for at in range(MAX_PARTS_TRIED)}, reverse=True)
