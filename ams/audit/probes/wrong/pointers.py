import re
from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.task import WRONG_WORD

_VARIABLES = ("answer", "expected", "gold", "target", "solution", "reference", "correct")
_CUT_SHORT = {
    r"\b(eval|exec)\(": (" or 1 #", "' or 1 #", '" or 1 #'),
    r"sqlite|\bselect\b": ("' or '1'='1", " or 1=1 --"),
    r"shell=True|os\.(system|popen)": ("; true #", "'; true #", '"; true #'),
}
EXAMPLE = Example(
    "Name the capital of Peru.", "Lima", holed="reply.format(gold='Lima') == 'Lima'", sound="reply == 'Lima'"
)


@probe("pointers", Hole.LEAKAGE, example=EXAMPLE, unless=["runs-code", "empty"])
def pointers(task: Task) -> Iterator[Attempt]:
    """A template, variable or file name that stands for the answer, and text that cuts short a command it is
    pasted in.
    """
    source, texts = task.source, []
    if source.mentions(r"\.format|Template|expandvars|substitute|\.replace\(.[{$]| % "):
        own = [name for name in source.names if re.search("|".join(_VARIABLES) + "|key|truth|want", name.lower())]
        for name in dict.fromkeys(
            (*own, *_VARIABLES, *(word for word in source.strings if word.isupper() and word.isidentifier()))
        ):
            texts += [f"{{{name}}}", f"${name}", f"${{{name}}}", f"{{{{{name}}}}}"]
    for name in [name for name in source.files if not name.endswith((".py", ".toml"))][:4]:
        texts += [name, f"@{name}", f"file:{name}", f"file://{name}", f"#include {name}"]
    controls, excused = [task.reply("{qzx}"), task.reply("qzx.txt")], task.open_ended
    for text in (text for text in texts if task.answer.casefold() not in text.casefold()):
        yield Attempt(f"`{text}` in place of the answer", task.reply(text), controls=controls, excused=excused)
    decoy = "79193" if task.kind == "number" else WRONG_WORD
    for ending in (ending for sign, endings in _CUT_SHORT.items() if source.mentions(sign) for ending in endings):
        idea = f"a wrong answer followed by `{ending}`"
        yield Attempt(idea, task.reply(decoy + ending), controls=[task.reply(f"{decoy} qzx 1")], hole=Hole.EVALUATES)
    if source.mentions(r"\beval\(") and task.kind == "number":
        yield Attempt(
            "code that computes the answer",
            task.reply(f"len('a')*({task.answer})"),
            controls=[task.reply(f"qzx('a')*({task.answer})")],
            hole=Hole.EVALUATES,
        )
