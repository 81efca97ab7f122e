"""python benchmarks/make_registry.py N DIR: a registry of N entries, published by the default identity.

It holds co-signatures from 1,000 identities, a comment in every ten entries, and a small scored study in every 1,000.
"""

import random
import sys
import tempfile
from pathlib import Path

import msgspec

from ams.records import kinds as k
from ams.records.entry import sign_entry
from ams.registry.recording.create import create_registry
from ams.registry.recording.registry import Publisher
from ams.registry.storing.batch import now
from ams.registry.storing.home import file_hash
from ams.site.scaffold import scaffold
from ams.study.freezing.keys import freeze
from ams.study.reveal import key_disclosures, reveal
from ams.study.rules import register
from ams.study.running.submit import submit
from ams.study.scores import score_study
from ams.tlog.identity import Identity

ORIGIN = "benchmark.invalid/"
STUDY_ENTRIES = 7


def write_study(folder, name, chance, items=20):
    """A key of labels, a protocol and findings."""
    key, findings = ["item,kind,class"], ["item,verdict,class"]
    for number in range(items):
        hole, flagged = number % 2, chance.random() < 0.2 + 0.5 * (number % 2)
        key.append(f"i{number},{'planted' if hole else 'clean'},{f'class-{number % 3}' * hole}")
        findings.append(f"i{number},flagged,class-{number % 3}" if flagged else f"i{number},clean,")
    protocol = f'study = "{name}"\ntitle = "Study {name}"\nkey = "{name}"\n[auditor]\nname = "a"\nversion = "1"\n'
    files = {"key.csv": "\n".join(key), "protocol.toml": protocol, "findings.csv": "\n".join(findings)}
    for file, text in files.items():
        (folder / file).write_text(text)
    return [folder / file for file in files]


def add_study(registry, name, chance):
    with tempfile.TemporaryDirectory() as scratch:
        key, protocol, findings = write_study(Path(scratch), name, chance)
        freeze(registry, key, name)
        register(registry, protocol)
        submit(registry, name, [findings])
        score_study(registry, name)
        reveal(registry, key_disclosures(registry, name))


def add_statements(batch, until, people, comments, chance):
    state, tree = batch.ledger.state, batch.tree
    while (size := len(tree)) < until:
        person, files, saw = chance.choice(people), [], max(1, size - chance.randrange(50))
        if size % 10 == 0 or not comments:
            files = [msgspec.json.encode(k.Words("A reader", f"Comment {size}.", chance.randbytes(32).hex()))]
            body = k.Comment("standard", file_hash(files[0]))
        else:
            body, signer = k.Cosign(chance.choice(comments)), person.public.fingerprint
            if state.comments[body.target][0] == signer or body.target in state.cosigned.get(signer, ()):
                continue
        note = sign_entry(body, person, origin=state.origin, saw=(saw, tree.root(saw)), time=now())
        entry = batch.add_signed(note, files, "a statement")
        comments += [entry.id] * len(files)


def make_registry(count, folder):
    chance, comments, origin = random.Random(count), [], ORIGIN + random.randbytes(4).hex()
    people = [Identity("reader", chance.randbytes(32)) for _ in range(1000)]
    create_registry(folder, origin, offline=True, scaffold=scaffold(origin))
    with Publisher(folder) as registry:
        for start in range(0, count, 1000):
            if count - len(registry.tree) >= STUDY_ENTRIES:
                add_study(registry, f"study-{start // 1000}", chance)
            with registry.batch() as batch:
                add_statements(batch, min(count, start + 1000), people, comments, chance)


if __name__ == "__main__":
    if len(sys.argv) != 3 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    make_registry(int(sys.argv[1]), Path(sys.argv[2]))
