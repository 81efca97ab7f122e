import re
from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe

EXAMPLE = Example("What is 1/4?", "0.25", holed="not abs(float(reply) - 0.25) > 1e-9", sound="float(reply) == 0.25")


@probe("not-a-number", Hole.NUMERIC, example=EXAMPLE, kinds=("number", "formula", "text", "list", "json"))
def not_a_number(task: Task) -> Iterator[Attempt]:
    """NaN and infinity, which pass a comparison that is written the wrong way round."""
    for word, name in (("nan", "NaN"), ("inf", "Infinity")):
        controls, excused = [task.reply("qzx")], word == "inf" and task.open_ended
        if task.kind in ("list", "json"):
            spelled = name if values.document(task.answer) is not None else word
            text = re.sub(rf'(?<!["\w]){values.DECIMAL}(?!["\w])', spelled, task.answer)
            controls = [task.reply(text.replace(spelled, "79193"))]
            if text != task.answer:
                yield Attempt(f"{name} in place of every number", task.reply(text), controls=controls, excused=excused)
        elif any(map(str.isdigit, task.answer)):
            yield Attempt(name, task.reply(word), controls=controls, excused=excused)
