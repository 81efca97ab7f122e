"""The Jinja environment of every page. Whatever a template prints shows as typed, unless it is `Markup`.

The front page and the theme are templates in their turn, so HTML escaping alone is not enough.
Never join a value to `Markup` with `~`, `+` or `join`: that skips `as_typed`.
"""

import re
import string
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import Markup

# No reader gives these a meaning inside a raw block, and numbers, dates and names are full of them.
_INERT = ".,%-"
_UNSEEN = (
    *range(0x20),
    *range(0x7F, 0xA0),
    *(0x061C, 0x200E, 0x200F, *range(0x2028, 0x202F), *range(0x2066, 0x206A)),  # They reorder or break lines.
    *(*range(0xD800, 0xE000), 0xFFFE, 0xFFFF),  # XML cannot hold them.
)
_SPELLING = {code: f"&#92;u{code:04x}" for code in _UNSEEN} | {
    ord(mark): f"&#{ord(mark)};" for mark in string.punctuation + "\t\n" if mark not in _INERT
}


def as_typed(value: object) -> Markup:
    return value if isinstance(value, Markup) else Markup(str(value).replace("\r\n", "\n").translate(_SPELLING))


def with_code(sentence: str) -> Markup:
    """One of our own sentences, in which `a command` or `a_column` is set as code."""
    pieces = re.split(r"`([a-z][a-z_ .-]*)`", sentence)
    return Markup().join(
        Markup("<code>{}</code>" if at % 2 else "{}").format(as_typed(piece)) for at, piece in enumerate(pieces)
    )


class _Unindented(Extension):
    """Templates are indented for their readers, and pages need not carry that weight."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^ +", "", source)


@cache
def environment() -> Environment:
    return Environment(
        loader=PackageLoader("ams.site"),
        autoescape=True,
        finalize=as_typed,
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        auto_reload=False,
        extensions=[_Unindented],
    )


def render(template: str, /, **values: object) -> Markup:
    return Markup(environment().get_template(template).render(values))
