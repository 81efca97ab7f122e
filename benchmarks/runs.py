"""`ams run` on trivial items against the same sandbox launches made bare, and its memory as the output grows.

AMS_SANDBOX chooses the back end. The bare launches and `ams run -j 1` go side by side, a core each, so that a busy
moment falls on both alike.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import tomli_w
from timing import AMS, scratch, timed

from ams.execution import sandbox

SIZES = 100, 1000
BARE = "import subprocess, sys\nfor _ in range(int(sys.argv[1])): subprocess.run(sys.argv[2:], check=True)"


def prepare(folder, name, items, command):
    """Freeze a key of so many one-file items, and register a study of it."""
    key = folder / name
    key.mkdir()
    for number in range(items):
        (key / f"{number}.txt").write_text('{"verdict": "clean"}')
    (key / "key.csv").write_text("item,kind,path\n" + "".join(f"{n},clean,{n}.txt\n" for n in range(items)))
    auditor = {"name": name, "version": "1", "command": command}
    (key / "p.toml").write_text(tomli_w.dumps({"study": name, "title": name, "key": name, "auditor": auditor}))
    timed(*AMS, "-C", folder / "r", "key", "freeze", key)
    timed(*AMS, "-C", folder / "r", "register", key / "p.toml")
    return [*AMS, "-C", folder / "r", "run", name, "--again"]


def race(folder, items):
    run = prepare(folder, f"trivial-{items}", items, ["cat", "{item}"])
    bare = sandbox.wrap(sandbox.Launch(["cat", "/item"], "/", {"/item": folder / f"trivial-{items}/0.txt"}))
    ways = (sys.executable, "-c", BARE, items, *bare), (*run, "-j", 1)
    with ThreadPoolExecutor(2) as pool:
        theirs, ours = pool.map(lambda way: timed(*way).seconds, ways)
    print(f"{items:,} items in {sandbox.back_end()}, one at a time: bare launches {theirs:.1f} s; ", end="")
    print(f"ams run {ours:.1f} s ({ours / theirs:.2f} times)", flush=True)


if __name__ == "__main__":
    with scratch() as folder:
        timed(*AMS, "init", folder / "r", "--origin", "benchmark.invalid/runs", "--offline")
        for items in SIZES:
            race(folder, items)
        for size in 1, 250:
            run = prepare(folder, f"loud-{size}", 1, ["sh", "-c", f"yes | head -c {size}000000", "{items}"])
            print(f"An auditor that prints {size} MB: ams peaks at {timed(*run).megabytes:.0f} MB")
