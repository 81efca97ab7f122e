"""A badge: who was measured, every rate as registered and as it now stands, and the marks that qualify them."""

import textwrap
from typing import NamedTuple

from ams.site.rates.measurement import Measurement

_CHARACTER, _PADDING, _LINE, _LEAST_CHARACTERS = 6.7, 16, 20, 52


class _Text(NamedTuple):
    x: int
    y: int
    words: str
    style: str


def badge(of: Measurement) -> bytes:
    figures = of.standing.figures
    table = [[each.label, each.registered.text if each.registered else "no score"] for each in figures]
    if of.present:
        table = [[*row, each.present.text if each.present else ""] for row, each in zip(table, figures, strict=True)]
        table.insert(0, ["", "as registered", "now"])
    widths = [round(max(map(len, column)) * _CHARACTER) + _PADDING for column in zip(*table, strict=True)]
    room = max(int((sum(widths) - _PADDING) / _CHARACTER), _LEAST_CHARACTERS)
    where = f", on {of.key.body.name}" if of.key else ""
    heading = textwrap.wrap(f"{of.subject}{where}, {of.date}", room - 4)
    marks = _in_lines([mark.words for mark in of.standing.marks], room)

    rows = [[(0, line, "heading")] for line in heading]
    rows += [[(sum(widths[:at]), cell, "rate") for at, cell in enumerate(row) if cell] for row in table]
    rows += [[(0, line, "mark")] for line in marks]
    texts = [_Text(x + 8, _LINE * at + 14, words, style) for at, row in enumerate(rows) for x, words, style in row]
    return of.site.render(
        "rates/badge.svg.j2",
        of=of,
        texts=texts,
        width=max(sum(widths), round(max(room, *map(len, marks)) * _CHARACTER) + _PADDING),
        height=_LINE * len(rows),
        counts_left=widths[0],
        counts_top=_LINE * len(heading),
        counts_height=_LINE * len(table),
        marks_top=_LINE * (len(heading) + len(table)),
    ).encode()


def _in_lines(marks: list[str], room: int) -> list[str]:
    """No mark is split over two lines."""
    lines = marks[:1]
    for mark in marks[1:]:
        if len(lines[-1]) + len(mark) + 3 <= room:
            lines[-1] += f" · {mark}"
        else:
            lines.append(mark)
    return lines
