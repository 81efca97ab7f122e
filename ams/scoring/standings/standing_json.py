"""A standing as JSON, for downloads and for `--json`."""

from typing import Any

from ams.scoring.report import rate_json, score_json
from ams.scoring.standings.results import Result
from ams.scoring.standings.standing import Standing


def result_json(result: Result) -> dict[str, Any]:
    about = {
        "entry": result.entry.index,
        "as_registered": result.is_registered,
        "changes": result.changes,
        "scope": result.scope,
        "recomputed": not result.unchecked,
        "why_not_recomputed": result.unchecked,
    }
    if board := result.board:
        return (
            about
            | board._asdict()
            | {"detection": rate_json(board.detection), "clean_pass": rate_json(board.clean_pass)}
        )
    assert result.score, "a result is a score or a dashboard"
    about |= {
        "run": result.run,
        "rule": result.plan_position,
        "decision": [ruling._asdict() for ruling in result.rulings],
    }
    return about | score_json(result.score, sequential=result.protocol.sequential)


def history_json(standing: Standing) -> dict[str, Any]:
    """What has to go beside any of a study's numbers."""
    return {
        "summary": [f"{figure.label}: {figure.text}" for figure in standing.figures],
        "present": standing.present and result_json(standing.present),
        "marks": [mark._asdict() for mark in standing.marks],
    }


def standing_json(standing: Standing) -> dict[str, Any]:
    """The registered result is at the top level, and every other under "later"."""
    registered = result_json(standing.registered) if standing.registered else {}
    later = [result_json(result) for result in standing.results if not result.is_registered]
    return {"study": standing.study} | registered | history_json(standing) | {"later": later}
