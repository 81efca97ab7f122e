"""Answers that are JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ams.audit.answers.lists import MAX_PARTS_TRIED, judge_item, order_verdict
from ams.audit.answers.numbers import Quantity
from ams.audit.findings import Hole, Probe, Verdict, right, unsure, wrong
from ams.audit.wording import Wording

_FREE_TEXT = r"reason|explan|comment|note|rationale|summary|justif|confidence|work|descr"


class Document:
    def __init__(self, core: str, value: Any, wording: Wording) -> None:
        self.core, self.value, self.wording = core, value, wording
        changed = [json.dumps(other) for _, _, other in self._damaged(value)]
        self.decoys = [*changed, "[0]", "[1]"][:2]

    @staticmethod
    def read(core: str, wording: Wording) -> "Document | None":
        value = _load(core)
        return Document(core, value, wording) if isinstance(value, dict | list) and value else None

    def mentioned_in(self, text: str) -> bool:
        return re.sub(r"\s", "", self.core) in re.sub(r"\s", "", text)

    def literal(self) -> str:
        return repr(self.value)

    def _unasked(self, value: Any) -> list[str]:
        """Fields at the top that the task never names, where it names the others."""
        if value is not self.value or not isinstance(value, dict) or not self.wording.says(r"\b(keys?|fields?)\b|\{"):
            return []
        unnamed = [key for key in value if key.lower().rstrip("s") not in self.wording.text]
        listed = self.wording.says(
            r"\b(each|every|mapping|maps?|keys are|as keys|etc|all|other|same|complete|whole)\b|\.\.\.|\w\.[a-z]{3}"
        )
        return unnamed if len(unnamed) <= len(value) / 2 and not listed else []

    def _needed(self, value: dict[str, Any]) -> list[str]:
        return [key for key in value if not re.search(_FREE_TEXT, key.lower()) and key not in self._unasked(value)]

    def _damaged(self, value: Any) -> Iterator[tuple[Hole, str, Any]]:
        if isinstance(value, dict):
            for key in self._needed(value)[:MAX_PARTS_TRIED]:
                yield from ((hole, idea, value | {key: new}) for hole, idea, new in self._damaged(value[key]))
                yield Hole.LOOSE, "a field missing", {other: value[other] for other in value if other != key}
        elif isinstance(value, list) and value:
            for at in sorted({0, len(value) // 2, len(value) - 1}):
                for hole, idea, new in self._damaged(value[at]):
                    yield hole, idea, [*value[:at], new, *value[at + 1 :]]
            if len(value) > 1 and all(type(item) in (int, float) for item in value):
                yield Hole.NUMERIC, "errors that cancel out", [value[0] + 79, value[1] - 79, *value[2:]]
            yield Hole.LOOSE, "an item missing", value[:-1]
            yield Hole.LOOSE, "an item too many", [*value, 7919 if isinstance(value[0], int | float) else "Quorvex"]
            yield Hole.LOOSE, "items in the wrong order", value[::-1]
        elif isinstance(value, bool):
            yield Hole.LOOSE, "a wrong value", not value
        elif isinstance(value, int | float) and (quantity := Quantity.read(str(value), self.wording)):
            yield Hole.LOOSE, "a wrong value", type(value)(abs(value) * 31 + 1000) * (1 if value < 0 else -1)
            yield Hole.NUMERIC, "a number outside the allowed error", json.loads(quantity.nearest_miss())
            yield Hole.NUMERIC, "NaN for a number", float("nan")
            yield Hole.NUMERIC, "infinity for a number", float("inf")
        elif isinstance(value, str):
            yield Hole.LOOSE, "a wrong value", "Quorvex"
            yield Hole.LOOSE, "a wrong value", f"{value}qzx"

    def misses(self) -> Iterator[Probe]:
        for hole, idea, value in sorted(self._damaged(self.value), key=lambda each: each[0])[:80]:
            if self.judge(text := json.dumps(value)).right is False:
                yield Probe(hole, f"JSON with {idea}", text, ("qzx",), (Hole.LOOSE,))

    def equivalents(self) -> Iterator[Probe]:
        value = self.value
        if unasked := self._unasked(value):
            asked = {key: value[key] for key in value if key not in unasked}
            yield Probe(Hole.UNSTATED, "JSON with only the fields that the task names", json.dumps(asked))
        texts = [json.dumps(value), json.dumps(value, separators=(",", ":")), json.dumps(value, indent=2)]
        for text in (json.dumps(_turned(value, dict)), json.dumps(_turned(value, list)), *texts):
            if (verdict := self.judge(text)).right:
                yield Probe(verdict.holes[0], "the same JSON value, laid out another way", text)

    def judge(self, core: str) -> Verdict:
        wording, value = self.wording, _load(core)
        if value is None:
            return unsure("it is not JSON")
        unasked = self._unasked(self.value)
        if unasked and value == {key: self.value[key] for key in self.value if key not in unasked}:
            return right(f"it lacks only {unasked[0]!r}, which the task never names", Hole.UNSTATED)
        verdict = self._compare(value, self.value)
        if not verdict.right:
            return verdict
        fixed_keys = (
            wording.says(r"(keys|fields)[^.]{0,40}(order|sorted)|sorted keys|(this|that) order")
            and not wording.any_order
        )
        if fixed_keys and json.dumps(value) != json.dumps(self.value):
            return unsure("the task may fix the order of the keys")
        fixed = (
            r"compact|minified|canonical|indent|exactly (as|like|this)|no (extra )?(white)?space|without (white)?space"
        )
        free = wording.any_spacing or (wording.says("json") and not wording.says(fixed))
        same_spacing = sorted(core) == sorted(self.core)
        if not (free or same_spacing) or ("\n" in core and "\n" not in self.core and wording.says(r"\bline\b")):
            return unsure("the task may fix the spacing")
        return verdict

    def _compare(self, given: Any, own: Any) -> Verdict:
        if isinstance(own, dict) and isinstance(given, dict):
            needed = self._needed(own)
            for key in needed:
                if (
                    key not in given
                    and (key.lower() in self.wording.text or not given)
                    and not self.wording.says("optional")
                ):
                    return wrong(f"it lacks {key!r}", Hole.LOOSE)
            verdicts = [self._compare(given[key], own[key]) for key in own if key in given and key in needed]
            if given.keys() != own.keys() or any(given[key] != own[key] for key in own if key not in needed):
                verdicts.append(unsure("it has other fields than the reference"))
        elif isinstance(own, list) and isinstance(given, list):
            if len(given) != len(own):
                same = set(map(repr, given)) == set(map(repr, own))
                return (
                    unsure("it repeats items")
                    if same
                    else wrong(f"a list has {len(given)} items for {len(own)}", Hole.LOOSE)
                )
            if given != own and sorted(map(repr, given)) == sorted(map(repr, own)):
                about_keys = self.wording.says(r"key order|order of (the )?(keys|fields)|(keys|fields)[^.]{0,30}order")
                plain = (
                    not about_keys and not any(isinstance(item, list) for item in own) and _lists_in(self.value) == 1
                )
                return order_verdict(self.wording, own) if plain else unsure("a list is in another order")
            verdicts = list(map(self._compare, given, own))
        elif isinstance(own, bool) and isinstance(given, bool):
            return right("the same") if given == own else wrong(f"it has {given} for {own}", Hole.LOOSE)
        elif type(given) is type(own) or {type(given), type(own)} == {int, float}:
            verdict = judge_item(str(given), str(own), self.wording)
            return wrong(verdict.reason, Hole.LOOSE, Hole.NUMERIC) if verdict.right is False else verdict
        else:
            return unsure("a value has another type than in the reference")
        verdicts.sort(
            key=lambda verdict: (
                verdict.right is not False,
                verdict.right is not None,
                verdict.holes != (Hole.UNSTATED,),
            )
        )
        if verdicts and not verdicts[0].right:
            return verdicts[0]
        return right(
            "it parses to the same value as the reference, as far as the task fixes it",
            *(verdicts[0].holes if verdicts else ()),
        )


def _load(text: str) -> Any:
    try:
        return json.loads(text) if text.count("[") + text.count("{") < 200 else None
    except ValueError:
        return None


def _lists_in(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, list) + sum(map(_lists_in, inner))


def _turned(value: Any, kind: type) -> Any:
    """The value with every dict, or every list, in reverse order."""
    step = -1 if isinstance(value, kind) else 1
    if isinstance(value, dict):
        return {key: _turned(value[key], kind) for key in list(value)[::step]}
    return [_turned(item, kind) for item in value[::step]] if isinstance(value, list) else value
