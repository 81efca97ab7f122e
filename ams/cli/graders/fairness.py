"""`ams fairness`: is a grader fair to correct work?"""

import re
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ams.cli.graders.chip8 import Frames, Ticks, load_rom, named_errors
from ams.cli.options import Json
from ams.cli.output import next_step, progress_bar, say, say_json, warn
from ams.cli.sections import Summarised
from ams.errors import BadInputError

MAX_RUNS = 1000

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Measure whether a grader is fair to correct work.")
app.add_typer(group, name="fairness", cls=Summarised)

Super = Annotated[bool, typer.Option("--schip", help="Include the SUPER-CHIP ROM.")]


@group.command()
def study(
    context: typer.Context,
    part: Annotated[
        list[str] | None, typer.Option(help="Run only five-roms, boundary, held-out or control. Repeatable.")
    ] = None,
    record: Annotated[bool, typer.Option(help="In a registry, preregister each part and record it.")] = True,
    unstamped: Annotated[bool, typer.Option("--unstamped", help="Go on even if no stamp can be had.")] = False,
    as_json: Json = False,
) -> None:
    """Preregister and run the CHIP-8 study of grader fairness."""
    from ams.cli.context import chosen, command, open_registry
    from ams.cli.graders.fairness_view import show_study
    from ams.fairness.study import PARTS, run_study

    recording = record and (chosen(context).location != "." or Path("ledger", "checkpoint").is_file())
    with (
        open_registry(context, quiet=as_json) if recording else nullcontext() as registry,
        progress_bar("Running the study") as progress,
    ):
        results = run_study(registry, parts=part or tuple(PARTS), unstamped=unstamped, progress=progress)
    show_study(results, recorded=recording, as_json=as_json)
    if recording:
        next_step(command(context, "site build"))
    else:
        warn("Nothing was recorded, so this run shows no preregistration.")
        next_step("run it in a registry to record it, or try your own metric with `ams fairness boundary`")


@group.command()
def compare(
    reference: Annotated[Path, typer.Argument(help="The frame that the grader expects.")],
    candidate: Annotated[Path, typer.Argument(help="Another right answer.")],
    as_json: Json = False,
) -> None:
    """Score a frame and a blank one against a reference, on four metrics."""
    from ams.cli.graders.fairness_view import show_standings
    from ams.fairness.compare import compare as compare_frames
    from ams.formats.frames import read_frame

    expected = read_frame(reference)
    standings = compare_frames(expected, read_frame(candidate))
    (say_json if as_json else show_standings)(standings)
    next_step(f"ams fairness boundary METRIC --like {reference}")


@group.command()
def boundary(
    metric: Annotated[
        str | None, typer.Argument(help="FILE.py:FUNCTION, MODULE:FUNCTION, or pixel, block_ssim, ssim or gmsd.")
    ] = None,
    command: Annotated[str | None, typer.Option(help="Or a command that scores two PNG files.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The frame's size.  [default: 64x32]")] = None,
    density: Annotated[float | None, typer.Option(help="The share of pixels that are lit.  [default: 0.1]")] = None,
    like: Annotated[Path | None, typer.Option(metavar="FRAME", help="Take size and density from this frame.")] = None,
    model: Annotated[str, typer.Option(help="How content moves: or, xor, replace or dark.")] = "or",
    lower_is_better: Annotated[bool, typer.Option("--lower-is-better", help="Your metric is a distance.")] = False,
    colour: Annotated[bool, typer.Option("--colour", help="Give your metric three channels.")] = False,
    trials: Annotated[int | None, typer.Option(help="Random frames at each step.  [default: 4 to 64]")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the random frames.")] = 0,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.svg", help="Also write the plot to a file.")] = None,
    as_json: Json = False,
) -> None:
    """Find how much content may move before your metric prefers a blank frame."""
    from ams.cli.graders.fairness_view import show_boundary
    from ams.fairness.boundary import Scenes, find_boundary
    from ams.fairness.compare import lit_share
    from ams.fairness.exhibits import score_plot
    from ams.fairness.metrics import METRICS
    from ams.fairness.own_metric import command_metric, function_metric, load_function
    from ams.formats.frames import read_frame

    if plot and (plot.suffix.lower() != ".svg" or not plot.parent.is_dir()):
        raise BadInputError(plot, "the plot cannot be written there", "Name an .svg file in a folder that exists.")
    if command is not None and metric is None:
        scorer = command_metric(command, lower_is_better=lower_is_better, colour=colour)
    elif metric is not None and command is None:
        scorer = METRICS.get(metric) or function_metric(
            load_function(metric), metric, lower_is_better=lower_is_better, colour=colour
        )
    else:
        raise BadInputError("the metric", "give either METRIC or --command", "Try `ams fairness boundary pixel`.")
    width, height, share = 64, 32, 0.1
    if like:
        frame = read_frame(like)
        width, height, share = frame.shape[1], frame.shape[0], lit_share(frame)
    if size is not None:
        if not (sides := re.fullmatch(r"([1-9][0-9]{0,4})[xX\u00d7]([1-9][0-9]{0,4})", size)):
            raise BadInputError(f"--size {size}", "it is not a size", "Write the width and the height, as in 240x160.")
        width, height = int(sides[1]), int(sides[2])
    if trials is None:  # A large frame averages over many pixels already, and a command is slow to start.
        trials = max(4, min((1 << 18) // (width * height), 8 if command else 64))
    scenes = Scenes(width, height, share if density is None else density, model, trials=trials, seed=seed)
    with progress_bar("Scoring") as progress:
        found = find_boundary(scorer, scenes, progress=progress)
    if plot:
        from ams.formats.disk import write_file
        from ams.site.findings.exhibits import plot_file

        with named_errors(plot):
            write_file(plot, plot_file(score_plot(f"{scorer.label} at {scenes}", found)))
    show_boundary(scorer, scenes, found, as_json=as_json)
    next_step("random dots are not your content: check real frames with `ams fairness compare`")


@group.command()
def numbers(
    source: Annotated[Path, typer.Argument(metavar="SHEET|TASK_DIR", help="A sheet of gradings, or a task to run.")],
    solutions: Annotated[
        list[Path] | None, typer.Argument(help="For a task: correct solutions, or folders of them.")
    ] = None,
    runs: Annotated[int, typer.Option(min=2, max=MAX_RUNS, help="For a task: gradings of each solution.")] = 2,
    as_json: Json = False,
) -> None:
    """Count correct work refused, disagreement with itself, and assertions that the task left open."""
    from ams.cli.graders.fairness_view import show_numbers
    from ams.fairness.gradings import read_gradings
    from ams.fairness.numbers import fairness_numbers
    from ams.formats.disk import read_file
    from ams.study.fairness_runs import grade_correct_solutions

    if source.is_dir():
        with progress_bar("Grading") as progress:
            checks = grade_correct_solutions(source, solutions or [], runs=runs, progress=progress)
    elif solutions:
        raise BadInputError(source, "it is not a task's folder", "Give a sheet alone, or a task and its solutions.")
    else:
        checks = read_gradings(read_file(source), str(source))
    show_numbers(fairness_numbers(checks), as_json=as_json)
    next_step("add correct solutions that differ from these; the numbers speak only for work like them")


@group.command()
def suite(folder: Annotated[Path, typer.Argument(metavar="DIR")], schip: Super = False) -> None:
    """Write the ROMs whose frames `ams fairness grade` takes."""
    from ams.fairness.grader import FRAMES, SUITE, SUPER_SUITE, TICKS
    from ams_chip8 import roms

    names = SUPER_SUITE if schip else SUITE
    with named_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            (folder / f"{name}.ch8").write_bytes(roms.load(name))
            (folder / f"{name}.asm").write_text(roms.source(name), encoding="utf-8")
    say(f"Wrote {len(names)} ROMs and their source to {folder}.")
    say(f"Run each NAME.ch8 for {FRAMES} frames of {TICKS} instructions, with no key held.")
    say('Save its last frame as NAME.png, or as NAME.json holding {"rows": [one hex string a row]}.')
    next_step(f"ams fairness grade FRAMES_DIR{' --schip' if schip else ''}")


@group.command()
def grade(
    folder: Annotated[Path, typer.Argument(metavar="FRAMES_DIR", help="The last frame of each ROM of the suite.")],
    schip: Super = False,
    as_json: Json = False,
) -> None:
    """Accept an interpreter if one quirk profile explains all its frames exactly. Exits 1 if none does."""
    from ams.cli.graders.fairness_view import show_grade
    from ams.fairness import grader

    names = grader.SUPER_SUITE if schip else grader.SUITE
    result = grader.grade(grader.read_frames(folder, names), names)
    show_grade(result, len(names), as_json=as_json)
    first = next(iter(result.faults), names[-1])
    next_step(
        f"see the expected frame with `ams chip8 run {first} --profile {result.profile} --frames {grader.FRAMES}`"
    )
    raise typer.Exit(0 if result.accepted else 1)


@group.command()
def gates(
    rom: Annotated[Path, typer.Argument(metavar="ROM", help="A ROM's file, or an .asm file.")],
    quirk: Annotated[str, typer.Option(help="The one quirk that it claims to test, such as clip.")],
    expect: Annotated[list[Path], typer.Option(metavar="FRAME", help="A frame that it should draw. Give each one.")],
    frames: Frames = 60,
    ticks: Ticks = 15,
    as_json: Json = False,
) -> None:
    """Run the four acceptance gates on a quirk ROM. Exits 1 if one fails."""
    from ams.cli.graders.fairness_view import show_gates
    from ams.fairness.gates import run_gates
    from ams.fairness.metrics import as_pixels
    from ams.formats.frames import read_frame

    registered = [as_pixels(read_frame(path)) > 127 for path in expect]
    for path, frame in zip(expect, registered, strict=True):
        if frame.shape not in ((32, 64), (64, 128)):
            raise BadInputError(path, "it is not a grey frame of 64x32 or 128x64", "Save it white on black, unscaled.")
    with named_errors(rom):
        results = run_gates(rom.name, load_rom(rom), quirk, registered, frames=frames, ticks=ticks)
    (say_json if as_json else show_gates)(results)
    next_step(f"see what it draws with `ams chip8 run {rom} --profile NAME`")
    raise typer.Exit(0 if all(gate.passed for gate in results) else 1)
