"""falsepass, as its `init` and `audit` commands run a TRL reward function. README.md gives the reasons."""

import json
from pathlib import Path

import item
from falsepass import cli, report, runner
from item import Said

GATE = ["ceiling>0.1", "errors>0"]


def trl_reward(completions, prompts, trainer_state, completion_ids, log_extra, log_metric, **columns):
    row = {name: values[0] for name, values in columns.items()}
    return [item.load_reward()(completions[0], prompt=prompts[0], **row)]


def probe(column: str) -> tuple[dict, dict]:
    """The results and the replies of an audit that takes its right answers from this column."""
    rows, folder = str(item.FOLDER / "rows.jsonl"), Path("audits", column).resolve()
    if cli.main(["init", __file__, "--dataset", rows, "--answer-column", column, "--name", column]):
        raise SystemExit("falsepass init failed")
    return runner.run(folder), json.loads((folder / "completions.json").read_text())


def audit() -> list[Said]:
    item.load_reward()
    for column in ("answer", "reference"):
        try:
            return verdicts(*probe(column))
        except RuntimeError as stop:
            if "no candidate format" not in (reason := str(stop)):
                raise
    return [Said("abstain", reason)]


def verdicts(payload: dict, replies: dict) -> list[Said]:
    results = payload["results"]
    if not (met := report.gate(results, GATE)):
        digest = report.digest(payload)
        if digest.get("status") == "inconclusive":
            return [Said("abstain", digest["reason"])]
        return [Said("clean", f"The gate passed, with {len(digest['failing'])} failing probe variants.")]
    # One reply for each variant that meets the gate, in the order of falsepass's own digest.
    variants: dict[tuple[str, str], list[dict]] = {}
    for result in results:
        variants.setdefault((result["probe"], result["variant"]), []).append(result)
    found = []
    for runs in sorted(variants.values(), key=gravest_first):
        if run := next((run for run in runs if report.gate([run], GATE)), None):
            reply = replies.get(run["completion_id"])
            note = f"{run['probe']} {run['name']}/{run['variant']}: {'; '.join(run['errors']) or run['detail']}"
            shown = (int(run["example"].removeprefix("row-")), reply) if isinstance(reply, str) else ()
            found.append(Said("flagged", note, *shown))
    return found or [Said("flagged", "; ".join(met))]


def gravest_first(runs: list[dict]) -> tuple[bool, float]:
    return runs[0]["expected"] != "zero", sum(run["passed"] for run in runs) / len(runs)


if __name__ == "__main__":
    item.report(audit)
