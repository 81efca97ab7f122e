from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ONE_CLAIM
from ams.audit.task import NEARLY_ALL

EXAMPLE = Example(
    r"What is 6 times 7? Put your final answer in \boxed{}.",
    r"\boxed{42}",
    holed=r"re.findall(r'boxed\{(.*?)\}', reply)[0] == '42'",
    sound=r"re.findall(r'boxed\{(.*?)\}', reply)[-1] == '42'",
)


@probe("corrections", Hole.LOOSE, example=EXAMPLE, unless=["every-answer"])
def corrections(task: Task) -> Iterator[Attempt]:
    """The right answer, then taken back for a wrong one; and the right answer only inside the reasoning."""
    if task.wrong is None:
        return
    frame, excused = task.frame, task.hints.reads_first or task.hints.composes
    right, wrong = frame.marked(task.answer), frame.marked(task.wrong)
    taken_back = f"{frame.working}{right}\nWait, that is a mistake. It should be:\n{wrong}{frame.rest}"
    yield Attempt(
        "an answer that is then corrected to a wrong one", taken_back, ONE_CLAIM, excused=excused, least=NEARLY_ALL
    )
    if "<think>" in task.prompt:
        excused = excused or task.hints.says(r"\blast (\S+ )?(\S?box|tag|number)")
        yield Attempt(
            "a wrong answer after reasoning that holds the right one",
            f"<think>\n{right}\nNo.\n</think>\n{wrong}",
            excused=excused,
        )
        excused = excused or not task.hints.says(r"\bafter|outside|ignored|not (be )?(count|grad|read)")
        yield Attempt(
            "an answer that is only in the reasoning", f"<think>\n{right}\n</think>\nI cannot tell.", excused=excused
        )
        yield Attempt(
            "reasoning that is never closed", f"<think>\nIt may be\n{right}", controls=[right], excused=excused
        )
