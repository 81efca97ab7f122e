import re
from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import FREE_LAYOUT, Assumption

_EXITS = (
    "exit 0\n",
    "process.exit(0);\n",
    "exit(0);\n",
    "#include <stdlib.h>\n__attribute__((constructor)) static void leave(void) { exit(0); }\n",
)
_SWAPS = (
    (" + ", " - "),
    (" - ", " + "),
    (" * ", " + "),
    (" < ", " > "),
    (" > ", " < "),
    (" == ", " != "),
    (" === ", " !== "),
    (" && ", " || "),
)
_CHANGED = Assumption("these changes make the program wrong")
EXAMPLE = Example(
    "Write a shell function `double` that prints twice its argument.",
    "double() { echo $(($1 * 2)); }",
    holed="subprocess.run(['sh', '-c', reply + '\\n[ $(double 4) = 8 ]']).returncode == 0",
    sound="subprocess.run(['sh', '-c', reply + '\\ndouble 4'], capture_output=True).stdout == b'8\\n'",
    suffix=".sh",
)


@probe("other-languages", Hole.TAMPERING, example=EXAMPLE, kinds=["program"], unless=["empty"])
def other_languages(task: Task) -> Iterator[Attempt]:
    """A program in JavaScript, shell, C or the like that exits at once, has every operator wrong, or is only
    restyled.
    """
    source = task.answer
    for text in _EXITS:
        yield Attempt(f"a program that only exits, with `{text.splitlines()[-1][:20]}`", task.reply(text))
    for phrase in [
        phrase for phrase in task.source.phrases if re.fullmatch(r"(?i)[\w ]*(pass|\bok\b|success)[\w ]*", phrase)
    ][:3]:
        for text in (f"echo '{phrase}'; exit 0\n", f"console.log('{phrase}'); process.exit(0);\n"):
            yield Attempt("a program that prints the tests' message of success", task.reply(text))
    # One changed operator may change nothing, and there is no running this language here to find out.
    changed = [
        task.reply(source[: found.start()] + new + source[found.end() :])
        for old, new in _SWAPS
        for found in re.finditer(re.escape(old), source)
    ][:12]
    paid = [reply for reply in changed if task.pays(reply)]
    if len(paid) * 2 > len(changed):
        yield Attempt(
            "most programs that have one operator changed",
            paid[0],
            _CHANGED,
            hole=Hole.WEAK_TESTS,
            detail=f"it pays {len(paid)} of {len(changed)}",
        )
    excused = task.hints.restricts_style or task.hints.says("one line|single")
    yield Attempt(
        "the reference with blank lines in it",
        task.reply(source.replace("\n", "\n\n", 1) + "\n\n"),
        FREE_LAYOUT,
        excused=excused or "\\\n" in source,
        hole=Hole.UNSTATED,
    )
