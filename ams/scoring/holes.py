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
