"""Take comments out of a key's source files, keeping every line where it is.

Beside the formal labels ("<yes> <report> REENTRANCY"), free comments give answers away ("// the safe value"), so all
go but licence notices and credits.
"""

import re

_QUOTED = rb""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_LONG = rb'"""(?:\\.|[^\\])*?(?:"""|\Z)'
_SLASHES = re.compile(rb"%s|%s|(?P<comment>(?://[^\r\n]*+)|/\*.*?(?:\*/|\Z))" % (_LONG, _QUOTED), re.DOTALL)
_HASHES = re.compile(rb"%s|%s|%s|(?P<comment>#[^\r\n]*+)" % (_LONG, _LONG.replace(b'"', b"'"), _QUOTED), re.DOTALL)
SYNTAXES = {".sol": _SLASHES, ".java": _SLASHES, ".py": _HASHES}
_KEPT = re.compile(rb"licen[sc]e|copyright|@author|\A#!|\A#.*coding[:=]", re.IGNORECASE)
_LABEL = re.compile(rb"(?:<yes>|<report>|@vulnerable_at_lines|@source)(?:(?!\*/)[^\r\n])*")


def strip_labels(source: bytes, suffix: str) -> bytes:
    def blank(found: re.Match[bytes]) -> bytes:
        if not found["comment"]:
            return found[0]
        if _KEPT.search(found[0]):
            return _LABEL.sub(b"", found[0])
        return re.sub(rb"[^\r\n]+", b" ", found[0])

    # Indentation left alone on a line would show where a comment had been.
    before, after = (text.splitlines(keepends=True) for text in (source, SYNTAXES[suffix].sub(blank, source)))
    return b"".join(
        new if new == old else new.rstrip() + (new[len(new.rstrip(b"\r\n")) :] or b"\n")
        for old, new in zip(before, after, strict=True)
    )
