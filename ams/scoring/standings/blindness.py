"""Whether a run was blind. Every page, badge and command takes the word from here."""

from dataclasses import dataclass
from typing import Literal

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.state import Study

# How the auditor came by its items. None of these says "blind", which also depends on who could know the labels.
HOW = {
    "sandbox": "in a sandbox",
    "unconfined": "with no sandbox",
    "packet": "from a packet",
    "not-blind": "from findings made outside ams",
    "observation": "observed",
}


@dataclass(frozen=True)
class Blindness:
    """It is "declared" where the auditor had blind ids, and only somebody's word says that it saw nothing else."""

    level: Literal["blind", "declared", "not blind"]
    phrase: str
    evidence: str
    public: bool = False


def blindness(study: Study, run: Entry[k.Start], public_before: str) -> Blindness:
    """`public_before` says how the items were public before the run, or is empty."""
    ways = {run.body.how, *(each.body.how for each in study.of_run(run, k.Resume))}
    if public_before:
        return Blindness("not blind", "not blind: items were public before the run", public_before, public=True)
    if "not-blind" in ways:
        evidence = "The findings were made outside ams, and name the key's own items."
        return Blindness("not blind", "not blind: its findings were made outside ams", evidence)
    if study.keys[0].body.checks.leaks:
        evidence = "The leak check could tell the key's labels apart without auditing anything."
        return Blindness("not blind", "not blind: the items give their labels away", evidence)
    if ways == {"sandbox"}:
        evidence = "Items had blind ids and nothing else to tell them apart, in a sandbox that hid the key (attested)."
        return Blindness("blind", "blind, in a sandbox", evidence)
    if "packet" in ways:
        evidence = "Items had blind ids in a uniform packet; that the runner saw nothing else is declared."
        return Blindness("declared", "declared blind, from a packet", evidence)
    evidence = "Items had blind ids, but the auditor ran without a sandbox, where it could read the key."
    return Blindness("declared", "blind ids, but no sandbox", evidence)
