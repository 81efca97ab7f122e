"""How the site's build grows with the number of studies, and what a small navigation saves.

Half the studies measure an auditor on a revealed key of 60 items (three pages each); the rest register a document and
its result (one page). The peer is the same pages with all of them in Material's navigation. Times are CPU seconds.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import yaml

from ams.formats.archive import archive_bytes, salted
from ams.records import kinds as k
from ams.records.attempts import PACKET, RUN_LOG, Attempt, RunLog
from ams.registry.recording.create import create_registry
from ams.registry.recording.registry import Publisher
from ams.registry.storing.batch import Batch
from ams.registry.storing.home import file_hash
from ams.registry.verifying.runs import Draw, Run
from ams.scoring.methods import LATEST
from ams.scoring.statistics.draw import draw_hash
from ams.site.build import build_site, run_mkdocs
from ams.site.scaffold import scaffold
from ams.study.freezing.keys import freeze

KEY = "item,kind,class\n" + "".join(f"h{n},planted,class-{n % 3}\nc{n},clean,\n" for n in range(30))
FINDINGS = "item,verdict,class\n" + "".join(f"h{n},flagged,class-{n % 2}\nc{n},clean,\n" for n in range(30))
PROTOCOL = 'study = "{0}"\ntitle = "Study {0}"\nkey = "key"\n[auditor]\nname = "probe"\nversion = "1"\n'


def add_document(batch: Batch, name: str) -> None:
    text = f"The plan of {name}.".encode()
    rule = batch.add(k.Register(name, f"Study {name}", "document", file_hash(text), "plan.md"), [text])
    batch.add(k.Result(name, rule.id, None, file_hash(text), "result.md"), [text])


def add_measurement(batch: Batch, name: str, key: str) -> None:
    text, attempt = PROTOCOL.format(name).encode(), Attempt(0, PACKET, "ok", submitted="findings.csv")
    rule = batch.add(k.Register(name, f"Study {name}", "protocol", file_hash(text), "protocol.toml", key), [text])
    drawn = Draw(batch.ledger, rule, None).blind_ids.values()
    start = batch.add(k.Start(name, rule.id, None, "not-blind", len(drawn), draw_hash(drawn)))
    members = [(RUN_LOG, msgspec.json.encode(RunLog((attempt,)))), (attempt.member("stdout"), FINDINGS.encode())]
    sealed = archive_bytes(salted(members))
    output = batch.add(k.Output(name, start.id, file_hash(sealed)))
    batch.add(k.Reveal(file_hash(sealed)), [sealed])
    score = Run(batch.ledger, batch.ledger.state.study(name), start).score()
    batch.add(k.Scored(name, start.id, output.id, rule.id, key, LATEST.name, file_hash(text), score), [text])


def make_registry(root: Path, studies: int) -> None:
    origin = f"example.org/{studies}"
    create_registry(root, origin, offline=True, scaffold=scaffold(origin))
    (root / "key.csv").write_text(KEY)
    with Publisher(root) as registry:
        key, _ = freeze(registry, root / "key.csv", "key")
        with registry.batch() as batch:
            batch.add(k.Reveal(key.body.sealed), [Path(os.environ["AMS_HOME"], "sealed", key.body.sealed)])
            for number in range(0, studies, 2):
                add_measurement(batch, f"s{number}", key.id)
                add_document(batch, f"s{number + 1}")


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def with_everything_in_nav(root: Path) -> Path:
    config, docs = yaml.safe_load((root / "mkdocs.yml").read_text()), root / "docs"
    config["nav"].append({"Studies": [str(page.relative_to(docs)) for page in sorted(docs.glob("*/studies/**/*.md"))]})
    (root / "peer.yml").write_text(yaml.safe_dump(config))
    return root / "peer.yml"


def main(studies: int = 1000) -> None:
    with TemporaryDirectory() as scratch:
        os.environ["AMS_HOME"] = f"{scratch}/home"
        measured = []
        for count in (2, studies // 10, studies):  # The first only warms up.
            make_registry(root := Path(scratch, str(count)), count)
            measured.append((seconds(build_site, root), megabytes(root / "site")))
            print(f"{count:5} studies: {measured[-1][0]:6.1f} s, {measured[-1][1]:6.1f} MB", flush=True)
        _, (small_time, small_size), (whole, size) = measured
        print(f"Ten times the studies: {whole / small_time:.1f} times the time, {size / small_size:.1f} times the size")
        ours = seconds(run_mkdocs, root / "mkdocs.yml", root / "ours")
        shutil.rmtree(root / "ours")
        peer = seconds(run_mkdocs, with_everything_in_nav(root), root / "peer")
        print(f"MkDocs alone: {ours:.1f} s; all in the navigation, {peer:.1f} s and {megabytes(root / 'peer'):.0f} MB")
        print(
            f"That is {peer / ours:.1f} times as fast, or {(whole - ours + peer) / whole:.1f} times from ledger to site"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
