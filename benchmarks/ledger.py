"""`ams verify` against `git log --show-signature`, and an append on a new and on a large ledger."""

import os
import subprocess
import sys
from pathlib import Path

from timing import AMS, medians, scratch, timed

COMMITS = 300
SIZES = 10_000, 100_000


def signed_commits(folder):
    key, repository = folder / "id", folder / "signed"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (folder / "signers").write_text("a@localhost " + key.with_suffix(".pub").read_text())
    settings = ["user.name=a", "user.email=a@localhost", "gpg.format=ssh", f"user.signingKey={key}"]
    settings.append(f"gpg.ssh.allowedSignersFile={folder / 'signers'}")
    git = ["git", "-C", repository, *(word for setting in settings for word in ("-c", setting))]
    subprocess.run(["git", "init", "-q", repository], check=True)
    for number in range(COMMITS):
        subprocess.run([*git, "commit", "-q", "-S", "--allow-empty", "-m", str(number)], check=True)
    return [*git, "log", "--show-signature"]


def append(registry):
    document = registry.with_name(os.urandom(6).hex())
    document.write_text(document.name)
    return timed(*AMS, "-C", registry, "register", document)


def measure(folder, size, git_log):
    registry = folder / str(size)
    made = timed(sys.executable, Path(__file__).with_name("make_registry.py"), size, registry)
    peak = timed(*AMS, "verify", registry, "--forget").megabytes
    ours, theirs = medians(3, lambda: timed(*AMS, "verify", registry, "--forget"), lambda: timed(*git_log))
    large, new = medians(5, lambda: append(registry), lambda: append(folder / "new"))
    print(f"{size:,} entries, made in {made.seconds:.0f} s")
    print(f"  verify {size / ours:,.0f} entries/s in {peak:.0f} MB; git {COMMITS / theirs:.0f} commits/s: ", end="")
    print(f"{size / ours / (COMMITS / theirs):.0f} times")
    print(f"  append {large:.2f} s; on a new ledger {new:.2f} s: {large / new:.1f} times")


if __name__ == "__main__":
    with scratch() as folder:
        git_log = signed_commits(folder)
        timed(*AMS, "init", folder / "new", "--origin", "benchmark.invalid/new", "--offline")
        for size in SIZES:
            measure(folder, size, git_log)
