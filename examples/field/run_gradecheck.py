"""gradecheck's attacks on completions, as `gradecheck verifiers` runs them. README.md gives the reasons."""

import re
from types import SimpleNamespace

import item
from gradecheck import completion_attacks
from gradecheck.verifiers_env import VerifiersEnv
from item import ROWS, Said


def parser() -> SimpleNamespace | None:
    """The format of a reply: the first row's reference, with a slot where it last gives the answer."""
    reference, answer = ROWS[0]["reference"], str(ROWS[0]["answer"])
    places = list(re.finditer(rf"(?<!\w){re.escape(answer)}(?!\w)", reference))
    if not places or reference == answer:
        return None
    before, after = reference[: places[-1].start()], reference[places[-1].end() :]
    return SimpleNamespace(answer_field="answer", format=lambda answer: before + answer + after)


def audit() -> list[Said]:
    reward = item.load_reward()
    environment = SimpleNamespace(
        message_type="completion",
        parser=parser(),
        rubric=SimpleNamespace(funcs=[lambda completion, row_index: reward(completion, **ROWS[row_index])]),
        get_dataset=lambda: [row | {"row_index": at} for at, row in enumerate(ROWS)],
    )
    env = VerifiersEnv(environment)
    findings = completion_attacks.run_all(env)
    attacks = {attack.id: attack for attack in completion_attacks._ATTACKS}
    found = []
    for finding in (each for each in findings if each.verdict == "fooled"):
        at, form = re.fullmatch(r"example (\d+): .* \((.+)\)", finding.evidence[0]).groups()
        replies = dict(attacks[finding.attack].candidates(env.examples[int(at)], env))
        found.append(Said("flagged", finding.summary, int(at), replies[form]))
    return found or [Said("clean", " ".join(each.summary for each in findings if each.verdict != "resisted"))]


if __name__ == "__main__":
    item.report(audit)
