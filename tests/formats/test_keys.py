import pytest

from ams.errors import BadInputError
from ams.formats.keys import MAX_NAME_CHARACTERS, MAX_NAMES, read_key, write_key
from ams.records.scores import KeyCounts
from tests.scoring.making import KEY, key_of


def test_counts():
    key = key_of(
        "item,kind,class,mode,source,found_by,benchmark\n"
        "a,Planted,sqli,,ours,,B\na,REAL,xss,confirmation,theirs,them,\nb,real,SQLi,,theirs,,b\nf,real,sqli,,,,\n"
        "c,clean,xss,,ours,nobody,\nd,clean,,,Ours,,\ne,Correct solution,,,,,"
    )
    assert key.counts() == KeyCounts(
        items=6,
        tasks=6,
        benchmarks=1,
        kinds={"planted": 1, "real": 3, "clean": 2, "correct-solution": 1},
        classes={"search": {"sqli": 3}, "confirmation": {"xss": 1}},
        sources={"planted": {"ours": 1}, "real": {"theirs": 2}, "clean": {"ours": 2}, "correct-solution": {}},
        found_by=1,
    )


def test_a_key_round_trips():
    key = key_of(KEY + '007,real,=x,1-2,,"3, 5 - 6"\n007,real,=x,,z.py,9.0\n')
    written = write_key(key)
    again = read_key(written, "again")
    assert (again.rows(), again.counts(), write_key(again)) == (key.rows(), key.counts(), written)
    assert b"\n'007,real,'=x,'1-2,,search,z.py," in written
    assert [(row["lines"], row["task"]) for row in key.rows()[-2:]] == [("3 5-6", "1-2"), ("9", "1-2")]
    assert (key.items[:2], key.paths["007"]) == (["007", "a"], "z.py")


def test_an_item_may_be_clean_of_one_class_or_in_one_place():
    assert len(key_of("item,kind,class,lines\na,real,x,1\na,clean,y,\na,clean,x,2\na,real,x,3\nb,real,y,").rows()) == 5


REFUSED = {
    "it has no rows": "",
    "row 2: it has no item": ",clean",
    "row 3: the kind 'dirty' is unknown": "a,clean\nb,dirty",
    "row 2: it has no kind": "a",
    "row 2: the mode 'guess'": "a,real,x,,guess",
    "row 2: the hole in 'a' has no class": "a,real",
    "lines '9-3'": "a,real,x,9-3",
    "lines '1,200'": 'a,real,x,"1,200"',
    "lines 'ten'": "a,real,x,ten",
    "rows 2 and 4: the item 'a' is listed twice": "a,clean\nb,clean\na,correct-solution",
    "rows 2 and 3: the item 'a' is both": "a,real,x\na,clean",
    "'b' is both": "b,real,x,4\nb,clean,x",
    "'c' is both": "c,real,x,4\nc,clean,x,4",
    "more than one task": "a,real,x,,,t\na,real,y,,,u",
    "300 characters": "a,real," + "x" * (MAX_NAME_CHARACTERS + 1),
    "2,000 values": "\n".join(f"i{n},real,c{n}" for n in range(MAX_NAMES + 1)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_refused(cause):
    with pytest.raises(BadInputError, match=cause):
        key_of("item,kind,class,lines,mode,task\n" + REFUSED[cause])
