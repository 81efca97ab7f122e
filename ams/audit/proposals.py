"""Ask a command of the user's, such as a model, for solutions. They pass the same checks as a probe's."""

import json
import shlex
import subprocess
from collections.abc import Callable

from ams.audit.grading import Clock
from ams.audit.task import Task
from ams.errors import BadInputError

MAX_PROPOSALS, MAX_SECONDS = 200, 600
_REMEDY = 'It reads one JSON object, and must print lines such as {"reply": "41 or 42"}.'


def proposer(command: str, clock: Clock) -> Callable[[Task], list[str]]:
    """The command is the user's own and may need the network, so it runs outside the sandbox."""

    def propose(task: Task) -> list[str]:
        clock.check()
        asked = json.dumps(
            {"prompt": task.prompt, "reference": task.reference, "answer": task.answer, "row": task.row.number}
        )
        try:
            done = subprocess.run(
                shlex.split(command), input=asked.encode(), capture_output=True, timeout=MAX_SECONDS, check=False
            )
        except (OSError, ValueError, IndexError, subprocess.TimeoutExpired) as error:
            raise BadInputError("--propose", f"the command does not run ({error})", _REMEDY) from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()[-300:]
            raise BadInputError("--propose", f"the command exits with {done.returncode} ({said})", _REMEDY)
        try:
            return [str(json.loads(line)["reply"]) for line in done.stdout.splitlines() if line.strip()][:MAX_PROPOSALS]
        except (ValueError, LookupError, TypeError):
            raise BadInputError(
                "--propose", "the command prints a line that is no object with a `reply`", _REMEDY
            ) from None

    return propose
