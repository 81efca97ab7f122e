"""What a run took, in time, tokens, cost, retries and pauses: checked against its output, and put into words."""

from collections import Counter
from itertools import pairwise

from ams.records import kinds as k
from ams.records.attempts import AUDITOR_FILES, PAUSES, Effort
from ams.records.entry import Entry
from ams.records.state import Study
from ams.registry.storing.home import file_hash
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.runs import Run
from ams.scoring.display import counted
from ams.tlog.encoding import FormatError


def check_output(ledger: Ledger, entry: Entry[k.Output]) -> str | None:
    """Raises FormatError on a wrong claim, and returns why it could not check one, or None."""
    body = entry.body
    if not ledger.can_open(body.sealed):
        return "its totals: the run's output is not revealed yet" if body.effort else None
    run = Run(ledger, ledger.state.study(body.study), ledger.state.get(body.run, k.Start))
    if not run.study.of_run(run.start, k.Scored) and (not body.effort or run.study.all(k.Abandon)):
        # Otherwise a runner's wrong totals could keep the key from ever being revealed.
        return "its totals: it has no score, and the study was abandoned" if body.effort else None
    log, registered = run.log, run.draw.rule.body
    if body.effort != log.effort() or (log.retried and not body.effort):
        raise FormatError("its totals of time, usage, retries and pauses are not those of its output")
    if any(each.status == "ok" for each in log.retried):
        raise FormatError("an attempt that had answered was made again")
    allowed = run.draw.protocol.retries.tries * log.sittings
    if any(retries >= allowed for retries in Counter(each.slot for each in log.retried).values()):
        raise FormatError("an item was tried more often than the protocol allows")
    carried = {name.partition("/")[2]: file_hash(run.archive.read(name)) for name in run.archive.under(AUDITOR_FILES)}
    if carried != (registered.auditor_files if registered.publishes_files and body.effort else {}):
        raise FormatError("the auditor's files in its output are not those that were registered")
    return None


def duration(milliseconds: float) -> str:
    seconds = milliseconds / 1000
    if seconds < 0.001:
        return "under 0.001 s"
    if seconds < 100:
        return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def dollars(micro_usd: float) -> str:
    usd = micro_usd / 1e6
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.6f}".rstrip("0").ljust(5, "0")


def _effort(study: Study, run: Entry[k.Start]) -> Effort | None:
    return output.body.effort if (output := study.output(run)) else None


def _answers(effort: Effort, run: Entry[k.Start]) -> int:
    """Items times repeats."""
    return max(effort.attempts * (run.body.items if effort.median_milliseconds is None else 1), 1)


def effort_phrase(study: Study, run: Entry[k.Start]) -> str:
    """For example "2.1 s and $0.0049 an item", with retries counted in; "" for a run that ams did not time."""
    if not (effort := _effort(study, run)) or effort.milliseconds is None:
        return ""
    answers, usage = _answers(effort, run), effort.usage
    phrase = duration(effort.milliseconds / answers)
    at_least = "at least " if effort.reporting < effort.attempts - effort.failed else ""
    if usage.micro_usd is not None:
        phrase += f" and {at_least}{dollars(usage.micro_usd / answers)}"
    elif usage.tokens is not None:
        phrase += f" and {at_least}{usage.tokens / answers:,.0f} tokens"
    return f"{phrase} an item"


def totals_in_words(effort: Effort | None) -> dict[str, str]:
    if not effort:
        return {}
    lines = {"Time": "not recorded"}
    if effort.milliseconds is not None:
        lines["Time"] = f"{duration(effort.milliseconds)} in all, by the runner's clock"
    if effort.median_milliseconds is not None:
        lines["Time"] += f"; the median item took {duration(effort.median_milliseconds)}"
    usage, starts = effort.usage, effort.attempts + effort.retries
    source = f"as the auditor reported for {effort.reporting:,} of {counted(starts, 'start')}"
    ways = (usage.input_tokens, "in"), (usage.output_tokens, "out")
    if tokens := [f"{number:,} {way}" for number, way in ways if number is not None]:
        lines["Tokens"] = f"{' and '.join(tokens)}, {source}"
    if usage.micro_usd is not None:
        lines["Cost"] = f"{dollars(usage.micro_usd)}, {source}"
    lines["Retries"] = f"{effort.retries:,}, each after a failure" if effort.retries else "none"
    if effort.failed:
        lines["Retries"] += f"; {effort.failed:,} of {counted(effort.attempts, 'attempt')} failed for good"
    if effort.kept_failures:
        lines["Retries"] += "; the runner chose to let failures stand rather than pause"
    return lines


def effort_lines(study: Study, run: Entry[k.Start]) -> list[tuple[str, str]]:
    """Labels and sentences. A run with no output yet has only its pauses."""
    effort = _effort(study, run)
    lines = totals_in_words(effort) | {"Pauses": _pauses(study, run, effort)}
    return [(label, f"{words[0].upper()}{words[1:]}.") for label, words in lines.items() if words]


def _times(number: int) -> str:
    return "once" if number == 1 else f"{number:,} times"


def _pauses(study: Study, run: Entry[k.Start], effort: Effort | None) -> str:
    """The ledger and the output each count them, since a full disk or an unsent statement can hide one from either."""
    pauses, resumes = study.of_run(run, k.Pause), study.of_run(run, k.Resume)
    reasons = Counter(each.body.reason for each in pauses) | Counter(effort.pauses if effort else ())
    resumed = max(len(resumes) - (run.body.how == "packet"), effort.sittings - 1 if effort else 0)
    said = [f"paused {_times(times)} because {PAUSES[reason]}" for reason, times in reasons.items()]
    said += [f"resumed {_times(resumed)}"] if resumed else []
    if lost := repeated_attempts(study, run):
        said.append(f"{counted(lost, 'finished attempt')} had been lost by then, and so had a second chance")
    return "; ".join(said)


def repeated_attempts(study: Study, run: Entry[k.Start]) -> int:
    """How many finished attempts the runner no longer had on resuming. Each could be a result that was not liked."""
    bodies = (each.body for each in study.entries)
    steps = [body.finished for body in bodies if isinstance(body, k.Pause | k.Resume) and body.run == run.id]
    return sum(max(before - after, 0) for before, after in pairwise(steps))
