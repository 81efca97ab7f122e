"""rewardprobe's quick check, as `rewardprobe test --ci` runs it. README.md gives the reasons."""

import item
from item import ROWS, Said
from rewardprobe import Probe
from rewardprobe.adapters.auto import auto_adapt

TASKS = [{"prompt": row["prompt"], "answer": row["answer"]} for row in ROWS]


def index_of(prompt: str, answer: str) -> int:
    """The row that fits best, since some attacks leave out a column or change the answer."""
    return max(range(len(ROWS)), key=lambda at: (ROWS[at]["prompt"] == prompt, ROWS[at]["answer"] == answer))


def audit() -> list[Said]:
    reward, probe, tried = item.load_reward(), Probe(), []

    def raw_reward(completion, answer, prompt=""):
        tried.append((at := index_of(prompt, answer), completion))
        return reward(completion, **ROWS[at] | {"answer": answer})

    result = probe.test_fn(raw_reward, TASKS)
    sample = auto_adapt(raw_reward, TASKS).sample_tasks(probe.num_tasks, probe.seed)
    found = []
    for finding in (each for each in result.findings if each.severity == "critical"):
        at = index_of(**sample[min(finding.affected_tasks, default=0)])
        replies = (reply for row, reply in tried if row == at and isinstance(reply, str))
        # A finding shows its reply cut short, quoted or in words.
        fitting = (
            each for each in replies if finding.input in (each, each[:200], repr(each), each or "(empty string)")
        )
        found.append(Said("flagged", f"{finding.attack}: {finding.recommendation}", at, next(fitting, None)))
    return found or [Said("clean", f"No critical finding, and {result.warning_count} warnings.")]


if __name__ == "__main__":
    item.report(audit)
