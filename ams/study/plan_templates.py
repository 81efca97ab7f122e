"""Templates for a plan: questions in Markdown, each with a mark where its answer goes."""

from importlib.resources import files
from pathlib import Path

from ams.errors import BadInputError
from ams.formats.disk import write_file
from ams.formats.front_matter import is_markdown

UNFILLED = "FILL IN:"


def write_template(name: str, path: Path) -> Path:
    """Writes to `path` if that names a Markdown file, and otherwise to plan.md in that folder."""
    target = path if is_markdown(path.name) else path / "plan.md"
    if target.exists() or path.is_file() or (path.suffix and not is_markdown(path.name) and not path.is_dir()):
        cause = "it exists already" if target.exists() else "a template is Markdown"
        raise BadInputError(target if target.exists() else path, cause, "Name a new .md file, or a folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    write_file(target, (files("ams.study") / "starters" / f"{name}.md").read_bytes())
    return target


def require_filled(text: str, where: object) -> None:
    """A registration cannot be taken back, so a question left open is caught first."""
    if open_lines := [number for number, line in enumerate(text.splitlines(), 1) if UNFILLED in line]:
        cause = f"it still says {UNFILLED[:-1]} on {len(open_lines)} of its lines"
        remedy = "Put your answer in place of each, or delete a question that does not apply."
        raise BadInputError(f"{where}, line {open_lines[0]}", cause, remedy)
