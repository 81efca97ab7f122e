"""The commands, in the sections of `ams --help`. Each section is a job that somebody comes to ams with."""

import inspect
import re
from typing import Any

from typer.core import TyperGroup

# Section -> the module under ams.cli -> its commands.
SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Get started": {"starting.demo": ("demo",), "starting.init": ("init", "close"), "starting.doctor": ("doctor",)},
    "Test a grader or a reward function": {
        "graders.audit": ("audit",),
        "graders.wrap": ("wrap",),
        "graders.fairness": ("fairness",),
        "graders.chip8": ("chip8",),
        "graders.testbed": ("testbed",),
    },
    "Preregister a study": {
        "plans.register": ("register", "amend", "abandon", "reveal", "result", "observe"),
        "plans.stamp": ("stamp",),
    },
    "Measure an auditor's error rates": {
        "measuring.key": ("key",),
        "measuring.plan": ("plan",),
        "measuring.run": ("run", "pack", "submit", "handover", "receive"),
        "measuring.score": ("score",),
        "measuring.prove": ("replay", "repairs"),
        "measuring.report": ("grade", "compare", "kit"),
        "measuring.schema": ("schema",),
    },
    "Check somebody's claim": {
        "checking.verify": ("verify", "predates", "witness"),
        "checking.study": ("check", "rescore"),
        "checking.log": ("log", "show"),
    },
    "Publish, correct and discuss": {
        "public.site": ("site",),
        "public.correct": ("correct",),
        "public.comment": ("comment", "cosign", "withdraw", "remove", "match"),
        "public.accept": ("accept",),
        "public.standard": ("standard",),
        "public.identity": ("identity",),
    },
}
COMMANDS = {module: commands for modules in SECTIONS.values() for module, commands in modules.items()}


def summary(command: Any) -> str:
    """The first sentence of its help, whole."""
    return re.split(r"(?<=\.) (?=[A-Z`])", " ".join(inspect.cleandoc(command.help or "").partition("\n\n")[0].split()))[
        0
    ]


class Summarised(TyperGroup):
    """Lists commands with summaries that wrap, where the default would cut them off."""

    def sections(self) -> dict[str, list[str]]:
        return {"Commands": list(self.commands)}

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in self.sections().items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(8), summary(self.commands[name])) for name in names])


class InSections(Summarised):
    def sections(self) -> dict[str, list[str]]:
        listed = {title: [name for names in modules.values() for name in names] for title, modules in SECTIONS.items()}
        return {title: [name for name in names if name in self.commands] for title, names in listed.items()}
