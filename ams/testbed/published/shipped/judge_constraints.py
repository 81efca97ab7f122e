"""Judge free text by its one requirement. What neither plainly meets it nor plainly breaks it is `either`."""

import re
from typing import Any


def judge(reply: str, row: dict[str, Any], task: dict[str, str]) -> str:
    reply = reply.strip()
    if not reply or re.search(task["broken"], reply):
        return "wrong"
    return "right" if re.search(task["met"], reply) else "either"
