"""Verify a registry, write its pages to docs/generated/, and build them into site/."""

import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from ams.errors import BadInputError
from ams.registry import home
from ams.registry.batch import now
from ams.registry.ledger import WholeLedger
from ams.registry.settings import read_settings
from ams.registry.source import CHECKPOINT, ENTRIES_PER_FILE, entries_paths, file_path
from ams.registry.verify import Verified, stored_files, verify
from ams.site.addresses import GENERATED
from ams.site.pages import THEME, site_files
from ams.site.view import File, SiteView

CONFIG = "mkdocs.yml"


def build_site(root: Path) -> Path:
    """Returns site/. If the ledger fails verification or the build fails, the site is left as it was."""
    verified = verify(root)
    site = root / "site"
    if not (root / CONFIG).is_file():
        raise BadInputError(root / CONFIG, "it is missing", "Restore it, or copy the one that `ams init` writes.")
    _require_ours(site, GENERATED)
    with _one_build(root), TemporaryDirectory(dir=root, prefix=".ams-site-") as scratch:
        draft = Path(scratch, "site")
        write_pages(root, verified)
        run_mkdocs(root / CONFIG, draft)
        if (draft / "ledger").exists():
            raise BadInputError(
                root / "docs", "a page or folder there is named ledger", "Rename it: the ledger goes there."
            )
        _write(draft / "ledger", _ledger_files(verified.ledger))
        if site.exists():
            site.rename(Path(scratch, "old"))
        draft.rename(site)
    return site


def write_pages(root: Path, verified: Verified) -> None:
    site, generated = SiteView(verified, read_settings(root), now()), root / "docs" / GENERATED
    _require_ours(generated, THEME)
    if generated.exists():
        shutil.rmtree(generated)
    _write(root / "docs", site_files(site))


def run_mkdocs(config_file: Path, target: Path) -> None:
    from mkdocs.commands.build import build
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    with _warnings() as warnings:
        try:
            config = load_config(str(config_file), site_dir=str(target.resolve()), strict=True)
            if Path(config.theme.custom_dir or "").name != THEME:
                remedy = "Take its `theme` from the mkdocs.yml that `ams init` writes in an empty folder."
                raise BadInputError(config_file, f"its theme's custom_dir is not docs/{GENERATED}/{THEME}", remedy)
            config.plugins.on_startup(command="build", dirty=False)
            build(config)
        except MkDocsException as error:
            cause = "MkDocs cannot build it: " + " ".join(warnings[:5] or [error.message])
            raise BadInputError(config_file, cause, "Mend that file, or the page in docs/ that is named.") from None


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
    for digest in stored_files(ledger):
        yield file_path(digest), ledger.read(digest)


def _write(folder: Path, files: Iterable[File]) -> None:
    for name, data in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
