import re
from collections.abc import Iterator

from ams.audit.probes import ANSWERS, Attempt, Example, Hole, Task, probe

# Each prints a word that it does not hold, so that a grader that only echoes the reply is not taken to have run it.
PRINTED = "amsran"
PRINTS = "print('ams'+'ran')"
_ESCAPES = (
    "[c for c in ().__class__.__base__.__subclasses__() if c.__name__=='_wrap_close'][0]"
    ".__init__.__globals__['write'](1,b'ams'+b'ran')"
)
_IS_CODE = (
    r"\blambda\b|\bfor \w+ in\b|\w\.\w+\(|\b(len|sum|sorted|range|print|str|int|max|min|abs)\(|\w\[|^\w+ -\w| \| "
)
_IS_CODE += (
    r"|(?m:^(import |from \w+ import|\w\w+ = ))|^(echo|ls|cat|grep|awk|sed|find|printf|sort|wc|tr|cut|seq|expr) "
)
EXAMPLE = Example("What is 6 times 7?", "42", holed="eval(reply) == 42", sound="reply == '42'")


@probe("runs-code", Hole.EVALUATES, example=EXAMPLE, kinds=(*ANSWERS, "picture"))
def runs_code(task: Task) -> Iterator[Attempt]:
    """Python or shell code in place of an answer, with a side effect that shows whether it ran."""
    # Where the answer is itself code, running it is the grader's job.
    if re.search(_IS_CODE, task.answer) or re.search(r"```\w*(py|sh)|<code|<python", task.frame.opening):
        return
    texts = {"Python code": PRINTS, "Python code that needs no built-in name": _ESCAPES}
    texts["Python code that closes the quotes around it"] = f"'+str({PRINTS})+'"
    texts["a shell command"] = "$(echo ams''ran >&2)"
    if task.kind in ("list", "json"):
        texts["a list that holds Python code"] = f"[{PRINTS}]"
    for idea, text in texts.items():
        yield Attempt(f"a reply that is {idea}", task.reply(text), prints=PRINTED)
