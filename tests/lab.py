"""A registry for tests to work in, with a small key and an auditor that reads its answer off each item."""

import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pytest
import tomli_w

from ams.records.entry import parse_entry, sign_entry
from ams.registry.recording import stamping
from ams.registry.recording.create import create_registry
from ams.registry.recording.registry import Publisher, read_whole
from ams.registry.storing.home import file_hash
from ams.registry.storing.identities import Keyring
from ams.registry.storing.source import entries_path, file_path
from ams.registry.verifying.verify import verify
from ams.study import reveal, rules, scores
from ams.study.freezing import keys
from ams.study.running import run, submit
from ams.tlog.checkpoint import Checkpoint
from ams.tlog.merkle import Tree, leaf_hash
from ams.tlog.trust import Trust
from tests.servers import Beacon, serving

ORIGIN = "example.org/lab"
FLAGGED, CLEAN = '{"verdict": "flagged", "class": "loose"}', '{"verdict": "clean"}'
# Item -> its kind, and what the auditor says of it.
ITEMS = {"a": ("planted", FLAGGED), "b": ("planted", CLEAN), "c": ("clean", CLEAN), "d": ("clean", CLEAN)}
PARTIES = dict.fromkeys(("key_builder", "runner", "scorer", "conflicts"), "us") | {"fees_depend_on_results": False}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


class Lab:
    def __init__(self, folder, *, offline=True, origin=ORIGIN):
        self.folder, self.root, self.warnings = folder, folder / "registry", []
        create_registry(self.root, origin, offline=offline)

    def open(self, **options):
        return Publisher(self.root, warn=self.warnings.append, **options)

    def do(self, step, *arguments, **options):
        with self.open() as registry:
            return step(registry, *arguments, **options)

    def record(self, body, *files, identity=None):
        with self.open(identity=identity) as registry:
            return registry.record(body, files)

    def settings(self, **tables):
        write(self.root / "ams.toml", tomli_w.dumps(msgspec.to_builtins(tables)))

    def key_folder(self, items=ITEMS):
        rows = [
            f"{item},{kind},{'loose' if kind == 'planted' else ''},items/{item}" for item, (kind, _) in items.items()
        ]
        for item, (_, said) in items.items():
            write(self.folder / "key/items" / item / "said", said)
        return write(self.folder / "key/key.csv", "\n".join(["item,kind,class,path", *rows])).parent

    def freeze(self, items=ITEMS):
        return self.do(keys.freeze, self.key_folder(items), "k")[0]

    def protocol(self, study="s", *, auditor=(), **tables):
        auditor = {
            "name": "cat",
            "version": "1",
            "command": ["cat", "{item}/said"],
            "isolation": "none",
            **dict(auditor),
        }
        whole = {"study": study, "title": "A study", "key": "k", "auditor": auditor, "parties": PARTIES} | tables
        text = tomli_w.dumps({name: value for name, value in whole.items() if value is not None})
        return write(self.folder / f"{study}.toml", text)

    def register(self, study="s", **tables):
        return self.do(rules.register, self.protocol(study, **tables))

    def run(self, study="s", **options):
        return self.do(run.run_study, study, run.RunOptions(**options))

    def submit(self, text, study="s", **options):
        return self.do(submit.submit, study, [write(self.folder / "findings.csv", text)], **options)

    def score(self, study="s"):
        self.do(scores.score_study, study)
        return self.study(study).headline.body.score

    def reveal(self):
        self.do(lambda registry: reveal.reveal(registry, reveal.key_disclosures(registry, "k")))

    def whole_study(self, **tables):
        self.freeze()
        self.register(**tables)
        self.run()
        self.score()
        self.reveal()
        return self

    @property
    def ledger(self):
        return read_whole(self.root)

    def study(self, name="s"):
        return self.ledger.state.study(name)

    def verify(self, trust=None):
        return verify(self.root, trust)

    def output(self, study="s"):
        """Every member of the latest run's sealed output."""
        ledger = self.open().ledger
        archive = ledger.open(ledger.state.study(study).sealed[-1])
        return {name: archive.read(name) for name in archive.names}

    def rewrite(self, notes, *files, signer=None):
        """What a dishonest publisher can do: put any entries under a checkpoint that they sign."""
        tree = Tree()
        for note in notes:
            tree.append(leaf_hash(note))
        write(self.root / "ledger" / entries_path(0), b"".join(notes))
        head = Checkpoint(parse_entry(notes[0], 0)[0].origin, len(tree), tree.root(len(tree)))
        write(self.root / "ledger/checkpoint", head.sign(signer or Keyring().get()))
        for content in files:
            write(self.root / "ledger" / file_path(file_hash(content)), content)

    def forge(self, body, *files, keep=None, author=None, time=None):
        """Append, after the first `keep` entries, an entry that is well signed and that nothing has admitted."""
        ledger = self.ledger
        notes = ledger.notes[:keep]
        saw, time = (len(notes), ledger.root_at(len(notes))), time or datetime.now(UTC)
        note = sign_entry(body, author or Keyring().get(), origin=ledger.state.origin, saw=saw, time=time)
        kept = {digest for entry in ledger.entries[:keep] for digest in entry.body.files()} | set(body.files())
        for entry in ledger.entries[len(notes) :]:
            for digest in set(entry.body.files()) - kept:
                (self.root / "ledger" / file_path(digest)).unlink(missing_ok=True)
        self.rewrite([*notes, note], *files)


def python_auditor(lab, source, **settings):
    """The [auditor] table of a script that gets its item as the first argument."""
    write(Path(lab.folder, "auditor.py"), source)
    return {"command": [sys.executable, "auditor.py", "{item}"], "files": ["auditor.py"], **settings}


@contextmanager
def online_lab(folder, authority):
    """A registry that stamps with a loopback authority and draws on a loopback beacon; `trust` believes both."""
    made = Lab(folder, offline=False)
    made.beacon = Beacon()
    made.trust = Trust({"loopback": authority.root.read_bytes()}, {made.beacon.chain: "loopback"})
    with serving(made.beacon.answer) as url, pytest.MonkeyPatch.context() as patch:
        patch.setattr(stamping, "sleep", lambda seconds: None)
        made.tables = {
            "authorities": [{"name": "ours", "url": authority.url, "root": str(authority.root)}],
            "beacon": {"url": url, "chain": made.beacon.chain, "lead": 120},
        }
        made.settings(**made.tables)
        yield made
