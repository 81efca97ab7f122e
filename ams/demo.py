"""The whole product, offline, through the same code as the commands."""

import secrets
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path

import tomli_w

from ams.errors import BadInputError
from ams.execution import sandbox
from ams.fairness.study import run_study as run_fairness_study
from ams.registry.recording.create import create_registry
from ams.registry.recording.registry import Publisher
from ams.registry.storing import home
from ams.registry.storing.identities import Keyring
from ams.registry.verifying.verify import verify
from ams.site.build import build_site
from ams.site.scaffold import scaffold
from ams.study.freezing.keys import freeze
from ams.study.kit import write_kit
from ams.study.replay import finished_run, replay_run
from ams.study.reveal import key_disclosures, reveal
from ams.study.rules import register
from ams.study.running.run import RunOptions, run_study
from ams.study.scores import score_study
from ams.testbed.generate import generate
from ams.testbed.protocols import KEY_NAME

STUDY = "ams-audit"
NOTICE = "This is a demonstration. It is self-scored, and has no independent time."
NO_SANDBOX = " It ran without a sandbox, since bubblewrap was not available."


def run_demo(folder: Path, keyring: Keyring, tell: Callable[[str], None]) -> None:
    """Leave a registry in `folder` and its site in `folder/site`, or else nothing."""
    if folder.is_file() or any(folder.glob("*")):
        raise BadInputError(folder, "it is not empty", "Name a new folder.")
    home.require_outside(folder)
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".ams-demo-", dir=folder.absolute().parent) as draft:
        with tempfile.TemporaryDirectory(prefix="ams-demo-") as private:
            _make(Path(draft, "registry"), Path(private), keyring, tell)
        folder.mkdir(exist_ok=True)
        for made in Path(draft, "registry").iterdir():
            made.rename(folder / made.name)


def _make(root: Path, private: Path, keyring: Keyring, tell: Callable[[str], None]) -> None:
    sandboxed = sandbox.problem() is None
    origin, notice = f"demo.invalid/{secrets.token_hex(4)}", NOTICE + NO_SANDBOX * (not sandboxed)
    create_registry(root, origin, offline=True, notice=notice, scaffold=scaffold(origin), keyring=keyring)

    def step(text: str) -> Publisher:
        tell(text)
        return Publisher(root, keyring=keyring, warn=tell)

    with step("Preregistering five CHIP-8 ROMs, then running them.") as registry:
        run_fairness_study(registry, parts=("five-roms",))
    with step("Generating a small key of graders, executing its proofs, and freezing it.") as registry:
        generate(private / "key", secrets.randbelow(10**9), small=True, confirm=False, sandboxed=sandboxed)
        freeze(registry, private / "key", KEY_NAME, sandboxed=sandboxed)
    with step("Registering the protocol.") as registry:
        path = private / "key" / "protocols" / f"{STUDY}.toml"
        protocol = tomllib.loads(path.read_text())
        protocol["title"] = "Our auditor of graders, on a small generated key"
        protocol["auditor"]["isolation"] = "sandbox" if sandboxed else "none"
        protocol["auditor"]["command"] += [] if sandboxed else ["--no-sandbox"]
        path.write_text(tomli_w.dumps(protocol))
        register(registry, path)
    with step("Running the auditor blind.") as registry:
        run_study(registry, STUDY, RunOptions())
    with step("Scoring it, and replaying its findings.") as registry:
        score_study(registry, STUDY)
        registry.record(replay_run(finished_run(registry.ledger, STUDY, None), seal=home.seal, sandboxed=sandboxed)[0])
    with step("Revealing the key, and making the kit.") as registry:
        reveal(registry, key_disclosures(registry, KEY_NAME))
        write_kit(registry, verify(root), STUDY, private / "kit.zip")
    tell("Building the site.")
    build_site(root)
