"""Tell what kind of task this is, from its reference."""

from ams.audit.bench import Bench
from ams.audit.code.packaging import find_packaging
from ams.audit.findings import Examiner
from ams.audit.wording import Wording

_ANSWERS = ("", ".txt", ".md", ".json", ".csv", ".tex", ".out", ".ans", ".answer", ".text")


def examiner_for(bench: Bench) -> Examiner:
    wording, suffix = Wording(bench.task.statement), bench.task.suffix.lower()
    if packaging := find_packaging(bench.reference, suffix, wording.statement):
        from ams.audit.code.examiner import CodeExaminer

        return CodeExaminer(bench, packaging, wording)
    from ams.audit.answers.examiner import AnswerExaminer
    from ams.audit.frames.examiner import FrameExaminer
    from ams.audit.frames.pictures import read_picture

    if picture := read_picture(bench.reference, wording):
        return FrameExaminer(picture, wording, bench.source)
    return AnswerExaminer(bench, wording, prose=suffix in _ANSWERS)
