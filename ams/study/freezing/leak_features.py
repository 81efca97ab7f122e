"""What an auditor could notice about an item without auditing it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

READ_BYTES = 1 << 18
_WORD = re.compile(r"[A-Z]?[a-z]{2,30}|[A-Z]{2,30}|[^\x00-\x7f]")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+|[^\w/]|[^\x00-\x7f]|_")
_COMMENT = re.compile(r"(?:#|//|/\*|<!--|--\s)(.*)")
_TELLING = {
    "a fault": "bad broken bug buggy defect exploit faulty fixme flaw flawed hole injected insecure mutant planted "
    "seeded unsafe vuln vulnerability vulnerable weak weakened",
    "soundness": "benign clean control fixed good patched safe secure sound",
}
_MEANING = {word: meaning for meaning, words in _TELLING.items() for word in words.split()}


def name_marks(name: str, files: Mapping[str, bytes]) -> set[str]:
    marks = {f"a file is named {file!r}" for file in files}
    for where, text in (("the name", name), ("a file's name", "/".join(files))):
        parts = {part.lower() for part in _NAME_PART.findall(text)}
        marks |= {f"{where} has {part!r}" for part in parts}
        marks |= {f"{where} has a word for {_MEANING[part]}" for part in parts & _MEANING.keys()}
    for length in (1, 2, 3):
        marks |= {f"the name starts with {name[:length]!r}", f"the name ends with {name[-length:]!r}"}
    return marks


def word_marks(files: Mapping[str, bytes]) -> set[str]:
    marks = set()
    for file, content in files.items():
        text = content[:READ_BYTES].decode(errors="replace")
        comments = [] if file.endswith(".md") else _COMMENT.findall(text)
        for where, part in (("the text", text), ("a comment", "\n".join(comments))):
            words = {word.lower() for word in set(_WORD.findall(part))}
            marks |= {f"{where} has {word!r}" for word in words}
            marks |= {f"{where} has a word for {_MEANING[word]}" for word in words & _MEANING.keys()}
        marks |= {f"a comment reads {comment.strip()[:60]!r}" for comment in comments}
        signs = {"a comment": comments, "CRLF line endings": "\r\n" in text, "a tab": "\t" in text}
        signs |= {"no final newline": text[-1:] != "\n", "a byte-order mark": text[:1] == "\ufeff"}
        marks |= {f"a file has {sign}" for sign, present in signs.items() if present}
    return marks


def sizes(files: Mapping[str, bytes]) -> Iterator[tuple[str, int]]:
    yield "the number of files", len(files)
    yield "the total size in bytes", sum(map(len, files.values()))
    yield "the number of lines", sum(content.count(b"\n") for content in files.values())
    by_kind: Counter[str] = Counter()
    for file, content in files.items():
        yield f"the size of {file!r}", len(content)
        by_kind[PurePosixPath(file).suffix] += len(content)
    yield from ((f"the size of the {suffix} files", size) for suffix, size in by_kind.items() if suffix)
