"""Tokens and cost, which an auditor may report in `usage.json` in its working folder.

    {"input_tokens": 1200, "output_tokens": 85, "cost_usd": 0.0049}

Several objects, one a line, are added up. A chat API's own `usage` object will do.
"""

from typing import Annotated

import msgspec
from msgspec import Meta

from ams.records.attempts import Usage, total_usage

USAGE_FILE = "usage.json"
_Tokens = Annotated[int, Meta(ge=0, le=10**12)] | None


class _Reported(msgspec.Struct):
    input_tokens: _Tokens = None
    prompt_tokens: _Tokens = None
    output_tokens: _Tokens = None
    completion_tokens: _Tokens = None
    cost_usd: Annotated[float, Meta(ge=0, le=10**9)] | None = None


def read_usage(data: bytes) -> Usage:
    """Raises ValueError, with the cause, if it holds no figure or is not of this form."""
    try:
        rows = msgspec.json.Decoder(_Reported, strict=False).decode_lines(data.decode("utf-8-sig"))
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None
    usage = total_usage(
        Usage(
            row.prompt_tokens if row.input_tokens is None else row.input_tokens,
            row.completion_tokens if row.output_tokens is None else row.output_tokens,
            None if row.cost_usd is None else round(row.cost_usd * 1e6),
        )
        for row in rows
    )
    if usage == Usage():
        raise ValueError("it has none of input_tokens, output_tokens and cost_usd")
    return usage
