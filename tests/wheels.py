"""A folder of small wheels that stands in for a package index."""

import zipfile
from hashlib import sha256

from tests.lab import write


def use_wheels(tmp_path, monkeypatch):
    (folder := tmp_path / "wheels").mkdir()
    settings = write(tmp_path / "uv.toml", f"index-url = {folder.as_uri()!r}\nno-cache = true")
    monkeypatch.setenv("UV_CONFIG_FILE", str(settings))
    monkeypatch.setenv("AMS_CACHE", str(tmp_path / "cache"))
    return folder


def offer(folder, name, version, source, *, needs="", more=()):
    """A wheel with one module, whose `main` is also a command."""
    info = f"{name}-{version}.dist-info"
    requires = f"Requires-Dist: {needs}\n" if needs else ""
    files = {
        f"{name}.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
        f"{info}/RECORD": "",
        **dict(more),
    }
    with zipfile.ZipFile(file := folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    (folder / name).mkdir(exist_ok=True)
    with (folder / name / "index.html").open("a") as page:
        page.write(f'<a href="../{file.name}#sha256={sha256(file.read_bytes()).hexdigest()}">{file.name}</a>')
