"""An auditor made ready to start: its files, its Python and its sandbox. Nothing here knows a label."""

import os
import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ams.errors import BadInputError
from ams.execution import environments, sandbox, view
from ams.execution.environments import Pins
from ams.records.protocol import ITEM, ITEMS, Auditor, Protocol

_WORK, _ITEMS, _PACKAGES = "/auditor", "/items", "/packages"
_PYTHON_VERSION = ("python3", "-I", "-S", "-c", "import platform; print(platform.python_version())")


@dataclass(frozen=True)
class Bench:
    """What stays the same through a run. `files` is a folder with the auditor's files; `spool` takes its output."""

    protocol: Protocol
    pins: Pins | None
    files: Path
    spool: Path
    hidden: tuple[Path, ...] = ()

    @property
    def auditor(self) -> Auditor:
        return self.protocol.auditor

    @property
    def sandboxed(self) -> bool:
        return self.auditor.isolation == "sandbox"

    @cached_property
    def own_names(self) -> list[str]:
        """What the working folder holds before the auditor starts."""
        return [path.name for path in self.files.iterdir()]

    def secrets(self) -> dict[str, str]:
        if missing := [name for name in self.auditor.secrets if name not in os.environ]:
            raise BadInputError(missing[0], "the protocol names this secret, and it is not set", "Export it.")
        return {name: os.environ[name] for name in self.auditor.secrets}

    @cached_property
    def _common(self) -> sandbox.Launch:
        """What every launch has. The first use builds the pinned environment, unless it is in the cache."""
        auditor, env = self.auditor, self.secrets()
        image = (auditor.image or sandbox.default_image()) if self.sandboxed else None
        shown = {f"{_WORK}/{name}": self.files / name for name in self.own_names}
        python = environments.build(self.pins) if self.pins and not image else None
        if self.pins and image:
            shown[_PACKAGES] = environments.build_for_image(self.pins)
            env |= {"PYTHONPATH": _PACKAGES, "PATH": f"{_PACKAGES}/bin:{sandbox.image_path(image)}"}
        elif not self.sandboxed:
            env["PATH"] = f"{sandbox.environment({}, python)['PATH']}:{os.environ.get('PATH', '')}"
        return sandbox.Launch(
            auditor.command,
            _WORK,
            shown,
            hidden=self.hidden,
            env=env,
            network=auditor.network,
            timeout=auditor.timeout,
            output_limit=auditor.output_limit,
            limits=self.protocol.limits,
            python=python,
            image=image,
        )

    def launch(self, items: Path, name: str, work: Path) -> sandbox.Launch:
        """The auditor on the folder `items`, or on `name` within it, with `work` as its working folder."""
        common, root = self._common, _ITEMS if self.sandboxed else str(items)
        command = [word.replace(ITEMS, root).replace(ITEM, f"{root}/{name}") for word in common.command]
        if self.sandboxed:
            return replace(common, command=command, shown={_ITEMS: items, **common.shown}, writable={_WORK: work})
        shutil.copytree(self.files, work, dirs_exist_ok=True)
        return replace(common, command=command, cwd=str(work))

    def check(self) -> None:
        """Refuse what would make every attempt fail, before a run is logged."""
        if self.sandboxed:
            sandbox.require(self.auditor.image)
        common, program = self._common, self.auditor.command[0]
        if common.image:
            self._check_python_of(common.image)
            return
        found = shutil.which(program, path=sandbox.environment(common.env, common.python)["PATH"])
        if self.sandboxed:
            view.mounts(common)
            found = found if found and view.shows(Path(found), common.python) else None
        if not (found or (not Path(program).is_absolute() and (self.files / program).is_file())):
            remedy = f'For a Python tool, add packages = ["{Path(program).name}"] under [auditor]; for another, '
            remedy += "name an `image` that holds it, or list it under `files`."
            raise BadInputError(
                program, "the auditor's command is not found" + " in the sandbox" * self.sandboxed, remedy
            )

    def _check_python_of(self, image: str) -> None:
        if self.pins:
            has = sandbox.execute(sandbox.Launch(_PYTHON_VERSION, "/", image=image)).stdout.decode(errors="replace")
            if not f"{has.strip()}.".startswith(f"{self.pins.python}."):
                cause = f"the packages are pinned for Python {self.pins.python}, and it has {has.strip() or 'none'}"
                raise BadInputError(image, cause, "Name an image with that Python.")
