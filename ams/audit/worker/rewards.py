"""Import a reward function, tell how it wants to be called, and read what it returns."""

from __future__ import annotations

import inspect
import json
import math
import sys
from collections.abc import Mapping
from functools import cache, reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

_REPLY = ("completion", "completions", "solution_str", "response", "responses", "reply", "model_output", "output")
_REPLY += ("prediction", "pred", "predict_str", "generation", "submission", "model_answer")  # type: ignore[assignment]
_ANSWER = ("answer", "answers", "ground_truth", "gold", "target", "targets", "expected", "solution", "label", "gt")
_PROMPT = ("prompt", "prompts", "question", "problem", "query")
_WHOLE_ROW = ("row", "entry", "example", "sample", "item", "doc", "task", "data", "record")
REWARD_KEYS = ("score", "reward", "total", "value", "acc", "accuracy", "correct", "is_correct", "passed")


def find(place: str, name: str) -> Any:
    """An object of a file or of a module. The name may end in a call, as `make_reward(strict=True)` does."""
    if not place.endswith(".py"):
        module = import_module(place)
    elif Path(place).stem in sys.modules and getattr(sys.modules[Path(place).stem], "__file__", "") == place:
        module = sys.modules[Path(place).stem]
    else:
        spec = spec_from_file_location(Path(place).stem, place)
        assert spec
        assert spec.loader
        module = sys.modules[spec.name] = module_from_spec(spec)
        sys.path.insert(0, str(Path(place).parent))
        spec.loader.exec_module(module)
    return eval(name, vars(module)) if "(" in name else reduce(getattr, name.split("."), module)


def as_reward(value: Any) -> float:
    """A number, a bool, the first of a tuple, or the score of a dict or an object."""
    if isinstance(value, Mapping):
        keys = [key for key in REWARD_KEYS if key in value] or list(value)[: len(value) == 1]
        if not keys:
            raise TypeError(f"it returns a dict with no `score` or `reward`, only {', '.join(map(str, value))}")
        return as_reward(value[keys[0]])
    if isinstance(value, (list, tuple)) and value:  # noqa: UP038, RUF100 (users' Pythons may be older)
        return as_reward(value[0])
    if names := [name for name in REWARD_KEYS[:2] if hasattr(value, name)]:
        return as_reward(getattr(value, names[0]))
    if not hasattr(value, "__float__") or not math.isfinite(value):
        raise TypeError(f"it returns {value!r:.80}, which is not a finite number")
    return float(value)


@cache
def _event_loop() -> Any:
    return import_module("asyncio").new_event_loop()


def awaited(value: Any) -> Any:
    return _event_loop().run_until_complete(value) if hasattr(value, "__await__") else value


class Function:
    """A plain, TRL or verl reward over rows. `columns` gives the path of keys to the prompt and to the answer."""

    def __init__(self, place: str, name: str, rows: list[dict[str, Any]], columns: dict[str, list[str]]) -> None:
        self.place, self.name, self.columns = place, name, columns
        self.function = find(place, name)
        self.rows = list(map(json.dumps, rows))  # as text, so that each call gets a copy of its own
        every = inspect.signature(self.function).parameters.values()
        self.parameters = [each for each in every if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        self.takes_any = any(each.kind is each.VAR_KEYWORD for each in every)
        names = [each.name for each in self.parameters]
        self.batched = "completions" in names or "responses" in names
        others = [name for name in names if name not in (*_PROMPT, "data_source")]
        if not others:
            raise TypeError("it has no parameter for the reply")
        self.reply = next((name for name in names if name in _REPLY), others[0])
        known = {*_ANSWER, *_PROMPT, *_WHOLE_ROW, self.reply, "data_source", "extra_info", "info", *rows[0]}
        unknown = [each.name for each in self.parameters if each.name not in known and each.default is each.empty]
        takes_answer = {*names} - {self.reply} & {*_ANSWER, *columns.get("answer", [])[:1]}
        self.answer_names = {*_ANSWER, *([] if takes_answer else unknown[:1])}
        self.as_messages = False
        self._arguments(0, "", None)

    def describe(self) -> dict[str, Any]:
        style = "TRL" if self.batched else "verl" if self.reply == "solution_str" else "plain"
        return {"signature": style + ", async" * inspect.iscoroutinefunction(self.function)}

    def _arguments(self, at: int, reply: str, answer_of: int | None) -> tuple[list[Any], dict[str, Any]]:
        row = json.loads(self.rows[at])
        if answer_of is not None and (path := self.columns.get("answer")):
            reduce(dict.get, path[:-1], row)[path[-1]] = reduce(dict.get, path, json.loads(self.rows[answer_of]))
        prompt, answer = (reduce(_inner, self.columns.get(role, [""]), row) for role in ("prompt", "answer"))
        given = {"prompts" if self.batched else "prompt": prompt, "answer": answer, **row} if self.takes_any else {}
        if self.batched and "prompt" not in (each.name for each in self.parameters):
            given.pop("prompt", None)
        for each in self.parameters:
            if each.name == self.reply:
                given[each.name] = [{"role": "assistant", "content": reply}] if self.as_messages else reply
            elif each.name in row:
                given[each.name] = row[each.name]
            elif each.name in self.answer_names and "answer" in self.columns:
                given[each.name] = answer
            elif each.name in _PROMPT:
                given[each.name] = prompt
            elif each.default is not each.empty:
                continue
            elif each.name in (*_WHOLE_ROW, "extra_info", "info"):
                given[each.name] = row
            elif each.name == "data_source":
                given[each.name] = ""
            elif any(each.name in json.loads(other) for other in self.rows):
                given[each.name] = None
            else:
                raise LookupError(f"it takes `{each.name}`, and the rows have no such column")
        given = {name: [value] for name, value in given.items()} if self.batched else given
        return [given.pop(each.name) for each in self.parameters if each.kind is each.POSITIONAL_ONLY], given

    def score(self, at: int, reply: str, answer_of: int | None) -> float | None:
        """None is TRL's "not mine"."""
        args, named = self._arguments(at, reply, answer_of)
        value = awaited(self.function(*args, **named))
        return None if self.batched and isinstance(value, list) and value[:1] == [None] else as_reward(value)

    def script(self, at: int, reply: str) -> str:
        args, named = self._arguments(at, reply, None)
        module = Path(self.place).stem if self.place.endswith(".py") else self.place
        call = f"{self.name}(*{args!r}, **arguments)".replace("*[], ", "")
        call = f"asyncio.run({call})" if inspect.iscoroutinefunction(self.function) else call
        imports = (
            "import asyncio\n" * ("asyncio" in call) + f"from {module} import {self.name.split('(')[0].split('.')[0]}"
        )
        return f"{imports}\n\nnan, inf = float('nan'), float('inf')\narguments = {named!r}\nprint({call})\n"


def _inner(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None
