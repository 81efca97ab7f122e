"""`ams plan`: how many items a claim needs."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ams.cli.options import Json
from ams.cli.output import next_step, say, say_json, say_table

if TYPE_CHECKING:
    from ams.scoring.statistics.plan import Size

app = typer.Typer()
LIKELY = 0.8


def _share(text: str) -> float:
    try:
        share = float(text.strip().removesuffix("%")) / (100 if text.strip().endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise typer.BadParameter(f"{text!r} is not a rate. Write it like 0.05 or 5%.")
    return share


def _rate(meaning: str) -> Any:
    return typer.Option(parser=_share, metavar="RATE", help=meaning)


@app.command()
def plan(
    false_alarms_at_most: Annotated[float | None, _rate("The false-alarm rate to show, such as 5%.")] = None,
    recall_at_least: Annotated[float | None, _rate("The recall to show, such as 80%.")] = None,
    true_false_alarms: Annotated[float | None, _rate("The rate you expect. Default: a fifth of the target.")] = None,
    true_recall: Annotated[float | None, _rate("The recall you expect. Default: a fifth of the misses.")] = None,
    errors: Annotated[int | None, typer.Option(help="False alarms or misses to allow for. Default: 0 to 3.")] = None,
    as_json: Json = False,
) -> None:
    """Say how many items a claim needs. With no target: false alarms of at most 5%."""
    plans = {}
    if recall_at_least is not None or true_recall is not None:
        if recall_at_least is None:
            raise typer.BadParameter("it needs --recall-at-least.", param_hint="--true-recall")
        plans["recall"] = _plan(1 - recall_at_least, None if true_recall is None else 1 - true_recall, errors)
    if false_alarms_at_most is not None or true_false_alarms is not None or not plans:
        target = 0.05 if false_alarms_at_most is None else false_alarms_at_most
        plans["false_alarms"] = _plan(target, true_false_alarms, errors)
    if as_json:
        say_json(plans)
    else:
        for name, found in plans.items():
            _show(name == "recall", **found)
        say("These are independent items. Items that share a task count as about one, so read the sizes as tasks.")
    next_step("put the size under [sample] and the targets under [decision], then `ams register PROTOCOL`.")


def _plan(at_most: float, true_rate: float | None, errors: int | None) -> dict[str, Any]:
    from ams.scoring.statistics.plan import likely_size, size

    true_rate = at_most / 5 if true_rate is None else true_rate
    return {
        "error_rate_at_most": round(at_most, 15),
        "true_error_rate": round(true_rate, 15),
        "sizes": [size(at_most, allowed, true_rate) for allowed in (range(4) if errors is None else [errors])],
        "likely": likely_size(at_most, true_rate, LIKELY),
    }


def _show(
    recall: bool, error_rate_at_most: float, true_error_rate: float, sizes: "list[Size]", likely: "Size | None"
) -> None:
    from ams.scoring.display import percent

    target, true = (f"{100 * (1 - rate if recall else rate):g}%" for rate in (error_rate_at_most, true_error_rate))
    errors, items = ("misses", "holes") if recall else ("false alarms", "controls")
    claim = "recall of at least" if recall else "false alarms of at most"
    say(f"To show {claim} {target}, by the 95% interval's bound:")
    say_table(
        [errors, f"{items} needed", f"chance if truly {true}", "by Clopper-Pearson", "with a sequential stop"],
        [
            [row.errors, f"{row.wilson:,}", percent(row.chance), f"{row.exact:,}", f"{row.sequential:,}"]
            for row in sizes
        ],
        right=range(5),
    )
    if likely:
        say(
            f"For an {LIKELY:.0%} chance or better, take {likely.wilson:,} {items}, allowing {likely.errors:,} wrong.\n"
        )
    else:
        say(f"If it is truly {true}, no sample of a workable size is likely to show this.\n")
