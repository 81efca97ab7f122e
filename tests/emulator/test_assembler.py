import pytest
from hypothesis import given
from hypothesis import strategies as st

from ams_chip8 import AssemblyError, assemble
from ams_chip8.assembler import MAX_SOURCE_CHARACTERS
from ams_chip8.rom import MAX_ROM_BYTES

EVERY_FORM = """
scd 3=00C3 | cls=00E0 | ret=00EE | scr=00FB | scl=00FC | exit=00FD | low=00FE | high=00FF | jp 0x345=1345
call 0x345=2345 | se v1, 2=3102 | sne v1, 2=4102 | se v1, v2=5120 | ld v1, 255=61FF | add v1, -1=71FF | ld v1, v2=8120
or v1, v2=8121 | and v1, v2=8122 | xor v1, v2=8123 | add v1, v2=8124 | sub v1, v2=8125 | shr v1, v2=8126
subn v1, v2=8127 | shl v1, v2=812E | sne v1, v2=9120 | ld i, 010=A00A | jp v0, 0x345=B345 | rnd va, 0b11=CA03
DRW VA, VB, 15=DABF | skp v1=E19E | sknp v1=E1A1 | ld v1, dt=F107 | ld v1, k=F10A | ld dt, v1=F115 | ld st, v1=F118
add i, v1=F11E | ld f, v1=F129 | ld hf, v1=F130 | ld b, v1=F133 | ld [i], v1=F155 | ld v1, [i]=F165 | ld r, v1=F175
ld v1, r=F185
"""


def test_every_form():
    cases = dict(case.strip().split("=") for case in EVERY_FORM.strip().replace("\n", "|").split("|"))
    assert {line: assemble(line).hex().upper() for line in cases} == cases


def test_labels_names_and_comments():
    source = "row = 2 + 3 ; why\r\n\tjp data - 1\r\n\r\ndata:\n db row, -2\nend: jp end"
    assert assemble(source).hex(" ", 2) == "1201 05fe 1204"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("cls\nmov v0, 1", "line 2: there is no instruction `mov`"),
        ("jp nowhere", "`nowhere` is neither"),
        ("ld v0, 256", "does not fit in 8 bits"),
        ("drw v0, v1, 16", "4 bits"),
        ("jp -1", "12 bits"),
        ("shr v0", "`shr` takes vx, vy"),
        ("jp v1, 0", "`jp` takes"),
        ("a: cls\na: cls", "defined twice"),
        ("v1: cls", "name of a register"),
        ("a = 0xffffffff + 1", "32 bits"),
        ("; nothing", "no instructions"),
        ("db 0\n" * (MAX_ROM_BYTES + 1), "line 3585: the program passes"),
        (";" * (MAX_SOURCE_CHARACTERS + 1), "longer than"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(source, message):
    with pytest.raises(AssemblyError, match=message):
        assemble(source)


@given(st.lists(st.sampled_from([*"\n ,:=+-;²", "ld ", "db ", "v0", "i", "0x", "1", "a"])).map("".join))
def test_any_text_assembles_or_is_refused(source):
    try:
        assert assemble(source)
    except AssemblyError as error:
        assert str(error).startswith(("line ", "the source"))
