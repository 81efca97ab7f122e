"""`ams chip8`: run and assemble ROMs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from ams.cli.options import Json
from ams.cli.output import next_step, say, say_json
from ams.cli.sections import Summarised
from ams.errors import BadInputError

MAX_SHOWN_FRAMES = 1000
MAX_PRESSES = 1000

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Run and assemble CHIP-8 and SUPER-CHIP programs.")
app.add_typer(group, name="chip8", cls=Summarised)

Frames = Annotated[int, typer.Option(min=1, help="How many frames to run, at 60 a second.")]
Ticks = Annotated[int, typer.Option(min=1, help="Instructions in a frame.")]
_ROM_HELP = "A ROM's file, an .asm file, or one of ours by name, such as a_shift."


@contextmanager
def named_errors(where: object) -> Iterator[None]:
    from ams_chip8 import Chip8Error, FaultError

    try:
        yield
    except FaultError as error:
        raise BadInputError(where, str(error), "Try another --profile. XO-CHIP programs do not run.") from None
    except Chip8Error as error:
        raise BadInputError(where, str(error)) from None
    except OSError as error:
        raise BadInputError(error.filename or where, error.strerror or str(error), "Check the path.") from None


def load_rom(path: Path) -> bytes:
    from ams.formats.disk import read_file
    from ams.formats.text import as_utf8
    from ams_chip8 import assemble, roms
    from ams_chip8.assembler import MAX_SOURCE_CHARACTERS
    from ams_chip8.rom import read_rom

    with named_errors(path):
        if str(path) in roms.NAMES and not path.is_file():
            return roms.load(str(path))
        if path.suffix.lower() == ".asm":
            return assemble(as_utf8(read_file(path, MAX_SOURCE_CHARACTERS), str(path)).decode())
        return read_rom(path)


@group.command()
def run(
    rom: Annotated[Path, typer.Argument(metavar="ROM", help=_ROM_HELP)],
    profile: Annotated[str, typer.Option(help="vip, chip48, schip or octo, and any changes: vip,clip=false.")] = "vip",
    frames: Frames = 60,
    ticks: Ticks = 15,
    seed: Annotated[int, typer.Option(help="Seeds the random numbers.")] = 0,
    key: Annotated[
        list[str] | None, typer.Option(metavar="KEY@FIRST-LAST", help="Hold a key over these frames: 5@10-20.")
    ] = None,
    poke: Annotated[list[str] | None, typer.Option(metavar="ADDRESS=BYTE", help="Set a byte first: 0x1FF=1.")] = None,
    every: Annotated[int | None, typer.Option(min=1, metavar="N", help="Also show every Nth frame.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a .png or .json file.")] = None,
    scale: Annotated[int, typer.Option(min=1, max=32, help="Enlarge the PNG.")] = 1,
    as_json: Json = False,
) -> None:
    """Run a ROM and show its last frame."""
    import dataclasses
    import json

    from ams.formats.disk import write_file
    from ams.formats.frames import hex_rows, png_bytes
    from ams_chip8 import Job, find_profile

    stops = range(every or frames, frames, every or frames)
    if len(stops) >= MAX_SHOWN_FRAMES:
        raise BadInputError("--every", f"it would show more than {MAX_SHOWN_FRAMES:,} frames, the limit", "Raise it.")
    if out and out.suffix.lower() not in (".png", ".json"):
        raise BadInputError(out, "a frame cannot be written in this format", "Name it .png or .json.")
    with named_errors("--profile"):
        quirks = find_profile(profile)
    job = Job(load_rom(rom), quirks, frames, ticks, seed, _key_script(key or []), dict(map(_poke, poke or [])))
    with named_errors(rom):
        machine = job.start()
        shown = {stop: machine.advance(stop - machine.frames).frame for stop in (*stops, frames)}

    def described(stop: int) -> dict[str, Any]:
        height, width = shown[stop].shape
        return {"frames": stop, "width": width, "height": height, "rows": hex_rows(shown[stop])}

    registers = machine.registers
    record = {
        "quirks": dataclasses.asdict(quirks),
        "ticks_per_frame": ticks,
        **registers._asdict(),
        **described(frames),
    }
    record |= {"v": registers.v.hex(), "earlier": list(map(described, stops))}
    if out:
        with named_errors(out):
            if out.suffix.lower() == ".json":
                write_file(out, f"{json.dumps(record, indent=2)}\n".encode())
            else:
                for stop in reversed(shown):
                    file = out if stop == frames else out.with_stem(f"{out.stem}-{stop:0{len(str(frames))}}")
                    write_file(file, png_bytes(shown[stop], scale=scale))
    if as_json:
        say_json(record)
    else:
        for stop, frame in shown.items():
            say(f"Frame {stop:,}\n{_drawing(frame)}")
        state = registers.state.replace("_", " ")
        say(f"{quirks}: {state} at 0x{registers.pc:03X}, after {registers.instructions:,} instructions.")
    next_step(
        f"ams fairness compare {out} OTHER{out.suffix}" if out else "try another --profile, or save it with --out"
    )


@group.command("assemble")
def assemble_file(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="An .asm file, or one of our ROMs by name.")],
    out: Annotated[Path, typer.Option(metavar="ROM", help="The ROM to write.")],
) -> None:
    """Assemble a ROM."""
    from ams.formats.disk import write_file
    from ams_chip8 import roms

    if source.suffix.lower() != ".asm" and str(source) not in roms.NAMES:
        raise BadInputError(source, "it is not an .asm file", f"Name one, or one of {', '.join(roms.NAMES)}.")
    if out.resolve() == source.resolve():
        raise BadInputError(out, "it is the source itself", "Name a .ch8 file.")
    with named_errors(out):
        write_file(out, rom := load_rom(source))
    say(f"Wrote {out}: {len(rom):,} bytes.")
    next_step(f"ams chip8 run {out}")


def _key_script(presses: list[str]) -> dict[int, set[int]]:
    if len(presses) > MAX_PRESSES:
        raise BadInputError("--key", f"it is given more than {MAX_PRESSES:,} times, the limit", "Use ams_chip8.run.")
    spans = []
    for press in presses:
        found = re.fullmatch(r"([0-9a-fA-F])@([0-9]{1,9})(?:-([0-9]{1,9}))?", press)
        if not found or int(found[3] or found[2]) < int(found[2]):
            remedy = "Write a key from 0 to F and its frames, counted from 0: 5@10, or A@10-20."
            raise BadInputError(f"--key {press}", "it is not a key press", remedy)
        spans.append((int(found[1], 16), range(int(found[2]), int(found[3] or found[2]) + 1)))
    changes = {edge for _, span in spans for edge in (span.start, span.stop)}
    return {frame: {key for key, span in spans if frame in span} for frame in changes}


def _poke(text: str) -> tuple[int, int]:
    address, _, byte = text.partition("=")
    try:
        return int(address, 0), int(byte, 0)
    except ValueError:
        raise BadInputError(f"--poke {text}", "it is not ADDRESS=BYTE", "Write, say, 0x1FF=1.") from None


def _drawing(frame: Any) -> str:
    """Two rows of pixels to a line of text."""
    lines = ["".join(" ▄▀█"[cell] for cell in row) for row in 2 * frame[::2] + frame[1::2]]
    edge = "─" * len(lines[0])
    return "\n".join([f"┌{edge}┐", *(f"│{line}│" for line in lines), f"└{edge}┘"])
