"""Ready protocols for the bundled key: our auditor, and each baseline."""

from importlib.metadata import PackageNotFoundError, version

import tomli_w

import ams

KEY_NAME = "bundled"
_AUDIT = ["python", "-m", "ams", "audit", "{item}", "--format", "rows"]
_LIKELY = [*_AUDIT, "--fail-on", "likely"]
_BASELINE = ["python", "-m", "ams.testbed.baselines"]

_CONFLICTS = (
    "The makers of ams wrote this key's generator, the baselines and ams audit, which was tuned on other seeds of that "
    "generator. Expect it to do worse on other people's graders."
)

# Study: its title, its command, and its matching. mutmut names no class, so any flag on the right item counts for it.
_STUDIES = {
    "ams-audit": ("ams audit, proved findings only", _AUDIT, "class"),
    "ams-audit-likely": ("ams audit, proved and likely findings", _LIKELY, "class"),
    "trivial-answers": ("Baseline: trivial answers only", [*_AUDIT, "--probes", "trivial"], "class"),
    "flag-everything": ("Baseline: flag everything", [*_BASELINE, "everything", "{item}"], "class"),
    "flag-nothing": ("Baseline: flag nothing", [*_BASELINE, "nothing", "{item}"], "class"),
    "mutmut": ("Baseline: mutmut on the code tasks", [*_BASELINE, "mutmut", "{item}"], "item"),
}


def _version(study: str) -> str:
    try:
        return version("mutmut") if study == "mutmut" else ams.__version__
    except PackageNotFoundError:
        return "not installed"


def protocols() -> dict[str, bytes]:
    return {f"protocols/{study}.toml": _protocol(study, *parts).encode() for study, parts in _STUDIES.items()}


def _protocol(study: str, title: str, command: list[str], by: str) -> str:
    auditor = {"name": study, "version": _version(study), "command": command, "isolation": "sandbox", "network": False}
    return tomli_w.dumps(
        {
            "study": study,
            "title": f"{title}, on the bundled key",
            "key": KEY_NAME,
            "auditor": auditor | {"timeout": 600, "exit_codes": [0, 1] if "audit" in command else [0]},
            "sample": {"size": "all", "repeats": 1, "stop": "fixed"},
            "matching": {"by": by},
            "decision": {"recall_at_least": 0.9, "false_alarms_at_most": 0.025},
            "parties": {
                "tier": "S",
                **dict.fromkeys(("key_builder", "runner", "scorer"), "the publisher"),
                "conflicts": _CONFLICTS,
                "fees_depend_on_results": False,
            },
        }
    )
