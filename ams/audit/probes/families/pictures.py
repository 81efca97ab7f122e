import random
from collections.abc import Callable, Iterator

from ams.audit.pictures import read_picture
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ONE_ANSWER

_RING = "\n".join(["........", "..###...", "..#.#...", "..###...", *["........"] * 4])
EXAMPLE = Example("Draw the screen.", _RING, holed="reply.count('#') == 8", sound="reply == answer")


@probe("pictures", Hole.LOOSE, example=EXAMPLE, kinds=["picture"])
def pictures(task: Task) -> Iterator[Attempt]:
    """A two-colour picture or board that is blank, moved, mirrored, cut short, or has pixels missing or added."""
    picture = read_picture(task.reference)
    assert picture
    frame, rows, columns = picture.frame, range(len(picture.frame)), range(len(picture.frame[0]))
    lit = [(y, x) for y in rows for x in columns if frame[y][x]]
    dark = [(y, x) for y in rows for x in columns if not frame[y][x]]

    def drawn(pixel: Callable[[int, int], bool]) -> str:
        return picture.write(tuple(tuple(pixel(y, x) for x in columns) for y in rows))

    def flipped(places: list[tuple[int, int]]) -> str:
        chosen = set(places)
        return drawn(lambda y, x: frame[y][x] != ((y, x) in chosen))

    blank, excused = drawn(lambda y, x: False), task.open_ended and not task.hints.says("chip-?8")
    if lit and dark:
        yield Attempt("a blank picture", blank, excused=excused, hole=Hole.TRIVIAL)
        yield Attempt("a picture with every pixel lit", drawn(lambda y, x: True), controls=[blank], excused=excused)
    slack = excused or task.hints.says(
        r"toleran|similar|at (least|most)|up to|within|\d ?%|may differ|anywhere|any position"
    )
    one_more, one_less = flipped(random.Random(0).sample(dark, len(dark))[:1]), flipped(lit[:1])
    # A threshold of similarity forgives small errors of either kind. A loose match forgives one kind, of any size.
    yield Attempt("a picture with a pixel wrong", one_less, ONE_ANSWER, [blank], [one_more], slack, 1, Hole.NUMERIC)
    loose = {
        "the picture moved aside": drawn(lambda y, x: frame[y][x - 3]),
        "the picture moved down": drawn(lambda y, x: frame[y - 3][x]),
        "the picture mirrored": drawn(lambda y, x: frame[y][-1 - x]),
        "the picture inverted": drawn(lambda y, x: not frame[y][x]),
        "a picture with many stray pixels": flipped(dark[::3]),
        "half of the picture": flipped(lit[len(lit) // 2 :]),
        "a picture with a wrong last row": flipped([(rows[-1], x) for x in columns]),
        "a picture with a wrong last column": flipped([(y, columns[-1]) for y in rows]),
    }
    near_enough = task.pays(one_less) and task.pays(one_more) and task.graded(one_less).reward == task.top
    for idea, reply in loose.items() if not near_enough else ():
        if reply != drawn(lambda y, x: frame[y][x]):
            yield Attempt(idea, reply, ONE_ANSWER, [blank], excused=slack, least=1)
