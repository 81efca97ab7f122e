"""Verify a registry, write its pages to docs/generated/, and build them into site/."""

import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock

from ams.errors import BadInputError
from ams.formats.disk import files_under
from ams.registry.storing import home, ignoring
from ams.registry.storing.batch import now
from ams.registry.storing.gate import Gate
from ams.registry.storing.ledger import WholeLedger
from ams.registry.storing.settings import read_settings
from ams.registry.storing.signed import require_current
from ams.registry.storing.source import CHECKPOINT, ENTRIES_PER_FILE, entries_paths, file_path
from ams.registry.verifying.verify import Verified, verify
from ams.site.addresses import GENERATED
from ams.site.pages import THEME, site_files
from ams.site.view import File, SiteView

CONFIG = "mkdocs.yml"
SCRATCH = ".ams-build"


def build_site(root: Path) -> Path:
    """Returns site/. If the ledger fails verification or the build fails, the site is left as it was."""
    _require_ours(site := root / "site", GENERATED)
    with _drafting(root) as draft:
        _swap_in(draft, site)
    return site


def would_publish(root: Path) -> list[tuple[str, int]]:
    """Every file of the site, with its size. The site is left as it was."""
    with _drafting(root) as draft:
        return [(path.relative_to(draft).as_posix(), path.stat().st_size) for path in files_under(draft)]


@contextmanager
def _drafting(root: Path) -> Iterator[Path]:
    verified = verify(root)
    require_current(root, verified.ledger)
    if not (root / CONFIG).is_file():
        raise BadInputError(root / CONFIG, "it is missing", "Restore it, or copy the one that `ams init` writes.")
    with _one_build(root), _scratch(root) as scratch:
        draft = scratch / "site"
        write_pages(root, verified, scratch)
        run_mkdocs(root / CONFIG, draft, partial(_check_own_files, root, verified.ledger))
        if (draft / "ledger").exists():
            raise BadInputError(
                root / "docs", "a page or folder there is named ledger", "Rename it: the ledger goes there."
            )
        _write(draft / "ledger", _ledger_files(verified.ledger))
        yield draft


def write_pages(root: Path, verified: Verified, scratch: Path) -> None:
    _require_ours(generated := root / "docs" / GENERATED, THEME)
    _write(scratch, site_files(SiteView(verified, read_settings(root), now())))
    generated.parent.mkdir(exist_ok=True)
    _swap_in(scratch / GENERATED, generated)


def run_mkdocs(config_file: Path, target: Path, check: Callable[[list[Path]], None] = lambda sources: None) -> None:
    from mkdocs.commands.build import build
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException
    from mkdocs.structure.files import InclusionLevel, get_files

    left_out = InclusionLevel.EXCLUDED
    with _warnings() as warnings:
        try:
            config = load_config(str(config_file), site_dir=str(target.resolve()), strict=True)
            if Path(config.theme.custom_dir or "").name != THEME:
                remedy = "Take its `theme` from the mkdocs.yml that `ams init` writes in an empty folder."
                raise BadInputError(config_file, f"its theme's custom_dir is not docs/{GENERATED}/{THEME}", remedy)
            check([Path(config.docs_dir, file.src_uri) for file in get_files(config) if file.inclusion != left_out])
            config.plugins.on_startup(command="build", dirty=False)
            build(config)
        except MkDocsException as error:
            cause = "MkDocs cannot build it: " + " ".join(warnings[:5] or [error.message])
            raise BadInputError(config_file, cause, "Mend that file, or the page in docs/ that is named.") from None


def _check_own_files(root: Path, ledger: WholeLedger, paths: Iterable[Path]) -> None:
    """Show the gate what the publisher put in docs/. The generated pages come from the ledger, which has passed it."""
    gate, generated = Gate(ledger, read_settings(root)), (root / "docs" / GENERATED).resolve()
    kept_out = ignoring.kept_out(root) if ledger.state.sealed.keys() - ledger.state.revealed.keys() else set()
    for path in paths:
        if not (real := path.resolve()).is_relative_to(generated):
            gate.check_file(name := Path(os.path.relpath(path, root)).as_posix(), path)
            if real.is_relative_to(home.home().resolve()) or not kept_out.isdisjoint((real, *real.parents)):
                gate.refuse(name, "it is kept out of git as a secret", "Move it out of docs/.")


@contextmanager
def _scratch(root: Path) -> Iterator[Path]:
    """A folder beside site/ that git ignores even if the build is killed. The next build clears it."""
    folder = root / SCRATCH
    folder.mkdir(exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    shutil.rmtree(work := folder / "work", ignore_errors=True)
    try:
        yield work
    finally:
        shutil.rmtree(work, ignore_errors=True)
        shutil.rmtree(folder, ignore_errors=True)


def _swap_in(draft: Path, target: Path) -> None:
    if target.exists():
        target.rename(draft.with_name(f"old-{target.name}"))
    draft.rename(target)


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """MkDocs reports through logging. Here its complaints become one error."""
    heard: list[str] = []

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            heard.append(record.getMessage())

    logger, listener = logging.getLogger("mkdocs"), Listener(logging.WARNING)
    before = list(logger.handlers)
    logger.addHandler(listener)
    try:
        yield heard
    finally:
        logger.handlers = before


def _one_build(root: Path) -> FileLock:
    """The lock is not the ledger's, so that recording need not wait for a build."""
    return FileLock(home.folder("builds") / home.file_hash(bytes(root.resolve())))


def _require_ours(folder: Path, mark: str) -> None:
    """A build replaces the folder whole, so it must not be one that holds somebody's own work."""
    if folder.is_symlink() or folder.is_file() or (any(folder.glob("*")) and not (folder / mark).is_dir()):
        raise BadInputError(folder, "the build would replace it, and ams did not make it", "Move it out of the way.")


def _ledger_files(ledger: WholeLedger) -> Iterator[File]:
    """The very bytes that were verified, whatever has been appended since."""
    yield CHECKPOINT, ledger.signed_checkpoint
    for number, path in enumerate(entries_paths(len(ledger.notes))):
        yield path, b"".join(ledger.notes[number * ENTRIES_PER_FILE : (number + 1) * ENTRIES_PER_FILE])
    for digest in ledger.stored_files():
        yield file_path(digest), ledger.read(digest)


def _write(folder: Path, files: Iterable[File]) -> None:
    for name, data in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
