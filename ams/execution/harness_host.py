"""The solution's end of the locked harness: `python -m ams.execution.harness_host FILE SOCKET`.

Each connection gets a process of its own, so a grader that loads the solution twice gets two fresh copies.
"""

import os
import socket
import sys
import tempfile
import threading
import types
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ams.execution.harness_wire import FORWARDED, Line, call

READY = b"listening\n"


def load(file: Path, name: str, arguments: list[str], given: str, names: list[str]) -> tuple[dict[str, Any], int]:
    with tempfile.TemporaryFile(buffering=0) as standard_input:
        standard_input.write(given.encode())
        standard_input.seek(0)
        os.dup2(standard_input.fileno(), 0)
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(file)
    sys.argv, exit_code = [str(file), *arguments], 0
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except SystemExit as stop:
        exit_code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    for thread in threading.enumerate():
        if name == "__main__" and not thread.daemon and thread is not threading.current_thread():
            thread.join()
    return {key: vars(module)[key] for key in names if key in vars(module)}, exit_code


def attend(connection: socket.socket, file: Path) -> None:
    """Serve one stub from a child process, and tell the stub how that process ended."""
    output, name = tempfile.mkstemp()
    os.dup2(os.open(name, os.O_WRONLY | os.O_APPEND), 1)

    def pass_on_output() -> None:
        with suppress(ValueError):
            sys.stdout.flush()
        if size := os.fstat(output).st_size:
            text = os.pread(output, size, 0).decode(errors="replace")
            os.ftruncate(output, 0)
            line.ask("write", text)

    def with_output(operation: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            try:
                return operation(*arguments)
            finally:
                pass_on_output()

        return run

    operations = {**FORWARDED, "call": call, "load": lambda *arguments: load(file, *arguments)}
    line = Line(connection, {key: with_output(operation) for key, operation in operations.items()})
    if child := os.fork():
        _, status = os.waitpid(child, 0)
        pass_on_output()
        line.send("exit", os.waitstatus_to_exitcode(status))
    else:
        line.serve()


def main() -> None:
    file = Path(sys.argv[1])
    sys.path.insert(0, str(file.parent))
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(sys.argv[2])
    listener.listen()
    os.write(1, READY)
    for stream in 1, 2:  # Nobody reads them from here on.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    while True:
        connection, _ = listener.accept()
        if not os.fork():
            try:
                attend(connection, file)
            finally:
                os._exit(1)
        connection.close()


if __name__ == "__main__":
    main()
