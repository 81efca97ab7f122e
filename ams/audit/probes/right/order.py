import json
from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ANY_ORDER

EXAMPLE = Example(
    "Find all roots of x^2 + 2x = 15, separated by commas.",
    "3, -5",
    holed="reply == '3, -5'",
    sound="set(reply.split(', ')) == {'3', '-5'}",
)


@probe("order", Hole.EQUIVALENT, example=EXAMPLE, kinds=("list", "json"))
def order(task: Task) -> Iterator[Attempt]:
    """The same items in another order, such as the roots of an equation, where no order is asked for."""
    hints, document = task.hints, values.document(task.answer)
    if listed := values.items(task.answer) if task.kind == "list" else None:
        # A table keeps its header.
        head = listed.items[: listed.separator == "\n" and hints.says("header")]
        turned = listed.written([*head, *listed.items[len(head) :][::-1]])
        like_a_set = (
            listed.opening.strip() != "("
            and listed.separator != "\n"
            and len(set(listed.items)) == len(listed.items)
            and hints.lists_all
        )
    elif isinstance(document, list):
        turned, like_a_set = json.dumps(document[::-1], ensure_ascii=False), False
    else:
        return
    commutes = (
        hints.says(r"sum to|add up to|multiply to|(sum|product) is")
        and not hints.ordered
        and not hints.says(r"[<>]|smaller|larger")
    )
    excused = not (hints.any_order or commutes or (like_a_set and not hints.ordered and not task.open_ended))
    yield Attempt("the same items in another order", task.reply(turned), ANY_ORDER, excused=excused)
