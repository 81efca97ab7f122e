"""Tell what kind of task this is, from its reference."""

from ams.audit.bench import Bench
from ams.audit.findings import Examiner
from ams.audit.source import parse_python
from ams.audit.wording import Wording

_ANSWERS = ("", ".txt", ".md", ".json", ".csv", ".tex", ".out", ".ans", ".answer", ".text")


def examiner_for(bench: Bench) -> Examiner:
    wording, suffix = Wording(bench.task.statement), bench.task.suffix.lower()
    if suffix == ".py" and (tree := parse_python(bench.reference)):
        from ams.audit.code.examiner import CodeExaminer

        return CodeExaminer(bench, bench.reference.decode("utf-8-sig", errors="replace"), tree, wording)
    from ams.audit.answers.examiner import AnswerExaminer
    from ams.audit.frames.examiner import FrameExaminer
    from ams.audit.frames.pictures import read_picture

    if picture := read_picture(bench.reference, wording):
        return FrameExaminer(picture, wording, bench.source)
    return AnswerExaminer(bench.reference.decode(errors="replace"), wording, bench.source, prose=suffix in _ANSWERS)
