"""Compile with numba, and keep the machine code between processes wherever there is somewhere to keep it."""

import inspect
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def inlined(function: Function) -> Function:
    return cast(Function, njit(forceinline=True)(function))


def compiled(function: Function) -> Function:
    try:
        dispatcher = njit(cache=True, nogil=True)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache folder can be written.
        return cast(Function, njit(nogil=True)(function))
    # numba ignores a cache that it cannot write to. Copying it spares each new sandbox a compilation.
    source = Path(inspect.getfile(function))
    in_use = Path(str(dispatcher.stats.cache_path))
    with suppress(OSError):
        if not any(in_use.glob(f"{source.stem}.*.nbi")):
            for file in (source.parent / "__pycache__").glob(f"{source.stem}.*.nb[ic]"):
                shutil.copyfile(file, in_use / file.name)
    return cast(Function, dispatcher)
