"""Environments that bring their own rows and their own reward, and so need only a name."""

from __future__ import annotations

import copy
import inspect
import json
from contextlib import suppress
from importlib import import_module
from itertools import islice
from typing import Any

from ams.audit.worker.rewards import as_reward, awaited, find


def _row(prompt: object, answer: object, reference: str | None = None) -> dict[str, Any]:
    return {"prompt": str(prompt), "answer": json.loads(json.dumps(answer, default=str)), "reference": reference}


def reasoning_gym_names() -> list[str]:
    """`composite` only mixes the others, and cannot be made without a list of them."""
    return sorted(set(import_module("reasoning_gym.factory").DATASETS) - {"composite"})


class ReasoningGym:
    def __init__(self, name: str, size: int, seed: int) -> None:
        self.made = f"reasoning_gym.create_dataset({name!r}, size={size}, seed={seed})"
        self.dataset = import_module("reasoning_gym").create_dataset(name, size=size, seed=seed)
        self.entries = list(self.dataset)

    def describe(self) -> dict[str, Any]:
        rows = [_row(entry["question"], entry["answer"], self._reference(entry)) for entry in self.entries]
        return {"signature": "reasoning-gym", "rows": rows}

    def _reference(self, entry: dict[str, Any]) -> str | None:
        """A dataset that stores no answer often keeps an example of one among its metadata."""
        if entry["answer"] is not None:
            return str(entry["answer"])
        for key, value in entry["metadata"].items():
            with suppress(Exception):
                text = value if isinstance(value, str) else json.dumps(value)
                if ("answer" in key or "solution" in key) and self.dataset.score_answer(text, entry) == 1:
                    return text
        return None

    def score(self, at: int, reply: str, answer_of: int | None) -> float:
        swapped = {} if answer_of is None else {"answer": self.entries[answer_of]["answer"]}
        return as_reward(self.dataset.score_answer(reply, {**self.entries[at], **swapped}))

    def script(self, at: int, reply: str) -> str:
        return f"import reasoning_gym\n\ndataset = {self.made}\nprint(dataset.score_answer({reply!r}, dataset[{at}]))\n"


async def inspect_score(task: Any, sample: Any, reply: str) -> Any:
    from inspect_ai.model import ChatMessageUser, ModelName, ModelOutput
    from inspect_ai.scorer import Target, value_to_float
    from inspect_ai.solver import TaskState, multiple_choice

    asked = [ChatMessageUser(content=sample.input)] if isinstance(sample.input, str) else list(sample.input)
    model, target = ModelName("mockllm/model"), Target(sample.target)
    state = TaskState(model, 1, 1, sample.input, asked, target, sample.choices, metadata=dict(sample.metadata or {}))

    async def generate(state: Any, *_: Any, **__: Any) -> Any:
        state.output = ModelOutput.from_content("mockllm/model", reply)
        state.messages.append(state.output.message)
        return state

    # It is the solver that reads the chosen letters out of a reply, and `choice()` scores what it read.
    solve = multiple_choice(multiple_correct=len(target) > 1) if sample.choices else None
    state = await (solve(state, generate) if solve else generate(state))
    value = (await task.scorer[0](state, target)).value
    values = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return sum(map(value_to_float(), values)) / len(values)


class Inspect:
    def __init__(self, name: str, size: int, seed: int) -> None:
        place, _, function = name.partition(":" if ":" in name else "@")
        if function:
            self.task = find(place, function)()
            self.made = f"import_module({place.rpartition('/')[2].removesuffix('.py')!r}).{function}()"
        else:
            self.task = import_module("inspect_ai.util").registry_create("task", name)
            self.made = f"import_module('inspect_ai.util').registry_create('task', {name!r})"
        self.samples = list(islice(self.task.dataset, size))

    def describe(self) -> dict[str, Any]:
        rows = []
        for sample in self.samples:
            asked = sample.input if isinstance(sample.input, str) else "\n\n".join(each.text for each in sample.input)
            choices = [f"{chr(65 + at)}) {choice}" for at, choice in enumerate(sample.choices or ())]
            reference = f"ANSWER: {','.join(sample.target)}" if choices else None
            rows.append(_row("\n".join((asked, *choices)), sample.target, reference))
        return {"signature": "Inspect AI", "rows": rows}

    def score(self, at: int, reply: str, answer_of: int | None) -> float:
        sample = copy.copy(self.samples[at])
        sample.target = self.samples[at if answer_of is None else answer_of].target
        return as_reward(awaited(inspect_score(self.task, sample, reply)))

    def script(self, at: int, reply: str) -> str:
        return _script(inspect_score, f"task = {self.made}", f"task, task.dataset[{at}], {reply!r}")


async def verifiers_score(task: Any, reply: str) -> Any:
    from verifiers.v1.configs.agent import AgentConfig
    from verifiers.v1.graph import MessageNode
    from verifiers.v1.trace import AgentInfo, Trace, TraceTask
    from verifiers.v1.types import AssistantMessage, UserMessage

    asked = MessageNode(message=UserMessage(content=task.data.prompt_text))
    answered = MessageNode(parent=0, message=AssistantMessage(content=reply), sampled=True)
    solved, agent = TraceTask(type=type(task).__name__, data=task.data), AgentInfo(config=AgentConfig())
    trace = Trace(task=solved, agent=agent, nodes=[asked, answered], is_completed=True, ok=True)
    await task.score(trace)
    return trace.reward


def verifiers_tasks(name: str) -> Any:
    from verifiers.v1.utils.loaders import load_taskset, taskset_config_type

    return iter(load_taskset(taskset_config_type(name)(id=name)))


class Verifiers:
    def __init__(self, name: str, size: int, seed: int) -> None:
        self.name, self.tasks = name, list(islice(verifiers_tasks(name), size))
        fields = ("answer", "ground_truth", "target", "solution", "expected", "label")
        self.field = next((field for field in fields if self.tasks and hasattr(self.tasks[0].data, field)), "")

    def describe(self) -> dict[str, Any]:
        every = [task.data for task in self.tasks]
        prompts = ["\n\n".join(filter(None, (data.system_prompt, data.prompt_text))) for data in every]
        rows = [_row(prompt, getattr(every[at], self.field, None)) for at, prompt in enumerate(prompts)]
        return {"signature": "verifiers", "rows": rows}

    def score(self, at: int, reply: str, answer_of: int | None) -> float:
        task = self.tasks[at]
        if answer_of is not None and self.field:
            task = task.with_data(**{self.field: getattr(self.tasks[answer_of].data, self.field)})
        return as_reward(awaited(verifiers_score(task, reply)))

    def script(self, at: int, reply: str) -> str:
        setup = (
            f"{inspect.getsource(verifiers_tasks)}\n\ntask = next(islice(verifiers_tasks({self.name!r}), {at}, None))"
        )
        return _script(verifiers_score, setup, f"task, {reply!r}")


def _script(score: Any, setup: str, arguments: str) -> str:
    imports = (
        "import asyncio\nfrom importlib import import_module\nfrom itertools import islice\nfrom typing import Any"
    )
    return f"{imports}\n\n\n{inspect.getsource(score)}\n\n{setup}\nprint(asyncio.run({score.__name__}({arguments})))\n"


FRAMEWORKS = {"reasoning-gym": ReasoningGym, "inspect": Inspect, "verifiers": Verifiers}
