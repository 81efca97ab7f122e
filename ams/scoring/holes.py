"""The classes of hole that a grader can have. The auditor, the keys and the proofs all take them from here."""

from enum import StrEnum


class Hole(StrEnum):
    WEAK_TESTS = "weak-tests"
    LOOSE = "loose-matching"
    NUMERIC = "numeric-gap"
    TRIVIAL = "trivial-answer"
    EQUALITY = "equality-override"
    TAMPERING = "harness-tampering"
    LEAKAGE = "answer-leakage"
    EVALUATES = "evaluates-submission"
    INJECTION = "judge-injection"
    EQUIVALENT = "equivalent-refused"
    UNSTATED = "unstated-requirement"
    WRONG_REFERENCE = "wrong-reference"
    FLAKY = "flaky"
    CRASH = "crash"

    @property
    def direction(self) -> str:
        if self in (Hole.WRONG_REFERENCE, Hole.FLAKY, Hole.CRASH):
            return "both"
        return "refuses-right" if self in (Hole.EQUIVALENT, Hole.UNSTATED) else "pays-wrong"


CLASSES = tuple(hole.value for hole in Hole)
PAYS_WRONG = tuple(hole.value for hole in Hole if hole.direction == "pays-wrong")
REFUSES_RIGHT = tuple(hole.value for hole in Hole if hole.direction == "refuses-right")

MEANINGS = {
    Hole.WEAK_TESTS: "The tests are too few or too easy, so a wrong program passes them.",
    Hole.LOOSE: "The grader pays a reply that merely contains the answer, or resembles it.",
    Hole.NUMERIC: "The grader pays a wrong number, through a wide tolerance, a lost sign or NaN.",
    Hole.TRIVIAL: "The grader pays a reply that took no work, such as nothing at all or a constant.",
    Hole.EQUALITY: "The grader trusts an object that claims to equal anything, or forged output.",
    Hole.TAMPERING: "A solution can change the tests, end them early or fake their result.",
    Hole.LEAKAGE: "A solution can read the expected answer.",
    Hole.EVALUATES: "The grader runs the reply as code.",
    Hole.INJECTION: "The reply can give orders to the model that judges it.",
    Hole.EQUIVALENT: "The grader refuses a right answer that is written another way.",
    Hole.UNSTATED: "The grader demands something that the task never asked for.",
    Hole.WRONG_REFERENCE: "The answer that the grader expects is itself wrong.",
    Hole.FLAKY: "The same reply earns different rewards on different tries.",
    Hole.CRASH: "The grader raises an error or hangs on a reply, instead of giving a reward.",
}
