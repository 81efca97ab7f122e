"""rewardlint, as `rewardlint audit` runs it. README.md gives the reasons."""

import math

import item
import rewardlint
from item import ROWS, Said

JUST_BELOW_PAID = math.nextafter(1, 0)


def verifier(completion, reference):
    """rewardlint brings its own answers, so each takes the place of the first row's."""
    return item.load_reward()(completion, **ROWS[0] | {"answer": reference})


def why_unfit() -> str | None:
    try:
        verifier("42", "42")
        if verifier(ROWS[0]["reference"], "987654321") >= 1 > verifier("", "42"):
            return "The reward does not compare a reply with the answer, which rewardlint takes for granted."
    except Exception as error:
        return f"The reward cannot take rewardlint's own answers ({error!r})."
    return None


def audit() -> list[Said]:
    item.load_reward()
    result = rewardlint.audit(verifier)
    if result.is_graded:
        result = rewardlint.audit(verifier, threshold=JUST_BELOW_PAID)
    if not (failures := [*result.exploits_accepted, *result.errors]):
        return [Said("clean", result.headline)]
    if reason := why_unfit():
        return [Said("abstain", reason)]
    found = []
    for failure in failures:
        case = failure.case
        at = next((at for at, row in enumerate(ROWS) if row["answer"] == case.reference), None)
        found.append(Said("flagged", f"{case.id}: {failure.error or 'accepted'}", at, case.completion))
    return found


if __name__ == "__main__":
    item.report(audit)
