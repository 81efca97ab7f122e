"""Other people's keys, as they publish them.

OWASP Benchmark, expectedresults-*.csv:
    # test name, category, real vulnerability, cwe, Benchmark version: 1.2, 2016-06-1
    BenchmarkTest00001,pathtraver,true,22
SmartBugs Curated, vulnerabilities.json:
    [{"name": "a.sol", "path": "dataset/other/a.sol", "vulnerabilities": [{"lines": [31], "category": "other"}]}]
"""

import re
from dataclasses import dataclass

import msgspec
import polars as pl

from ams.errors import BadInputError
from ams.formats.keys import key_from_table
from ams.formats.tabular.checks import Fault, as_words
from ams.formats.tabular.columns import Columns
from ams.formats.tabular.json_rows import looks_like_json, rows_frame
from ams.formats.tabular.tables import is_workbook, read_table
from ams.formats.text import as_utf8, json_faults
from ams.records.matching import Matching
from ams.records.scores import KINDS, OWASP, SMARTBUGS
from ams.scoring.findings import shown
from ams.scoring.key import COLUMNS, Key

_OWASP_KINDS = {"true": "planted", "false": "clean"}
_REMEDY = "Give OWASP Benchmark's expectedresults-*.csv or SmartBugs' vulnerabilities.json."
# Our own reading of which entries of the SWC registry fall in each of SmartBugs' classes.
_SWC = {
    "access_control": (105, 106, 112, 115, 118, 124),
    "arithmetic": (101,),
    "bad_randomness": (120,),
    "denial_of_service": (113, 128),
    "front_running": (114,),
    "other": (109,),
    "reentrancy": (107,),
    "time_manipulation": (116,),
    "unchecked_low_level_calls": (104,),
}


@dataclass(frozen=True)
class PublicKey:
    title: str
    key: Key
    matching: Matching  # a start


class _Hole(msgspec.Struct):
    lines: list[int]
    category: str


class _Contract(msgspec.Struct):
    name: str
    path: str
    vulnerabilities: list[_Hole]


def read_public_key(data: bytes, name: str) -> PublicKey:
    text = b"" if is_workbook(data) else as_utf8(data, name)
    if looks_like_json(text):
        return _smartbugs(text, name)
    version = re.search(rb"Benchmark version: *([\w.]{1,20})", text[:1000])
    return _owasp(data, name, OWASP + (f" {version[1].decode()}" if version else ""))


def _owasp(data: bytes, name: str, title: str) -> PublicKey:
    try:
        cells = read_table(
            data, name, Columns(("test name", "category", "real vulnerability", "cwe"), (), _OWASP_KINDS)
        )
    except BadInputError as error:
        raise BadInputError(error.where, error.cause, _REMEDY) from None
    cells = cells.filter(~pl.col("test name").str.starts_with("#").fill_null(False))
    kinds = as_words(cells["real vulnerability"], _OWASP_KINDS, pl.Enum(KINDS))
    cwes = cells["cwe"].str.extract(r"^(?i:cwe-)?([0-9]{1,9})(?:\.0)?$")
    for column, read, remedy in (
        ("real vulnerability", kinds, "Use true or false."),
        ("category", cells["category"], "Name it."),
        ("cwe", cwes, "Use its number."),
    ):
        if (bad := cells.filter(read.is_null())).height:
            raise Fault(bad, f"the {column} {shown(bad[column][0])} cannot be read", remedy).error(name)
    key = _key(cells.select("row", pl.col("category").alias("class"), item="test name", kind=kinds), name, title)
    classes: dict[str, str | tuple[str, ...]] = {}
    for cwe, names in sorted(key.frame.group_by(cwes.cast(pl.Int64)).agg(pl.col("class").unique().sort()).rows()):
        classes[f"CWE-{cwe}"] = names[0] if len(names) == 1 else tuple(names)
    return PublicKey(title, key, Matching(by="class", silence="clean", classes=classes))


def _smartbugs(text: bytes, name: str) -> PublicKey:
    with json_faults(name, _REMEDY):
        contracts = msgspec.json.decode(text, type=list[_Contract])
    rows = [
        (number, file.path.removeprefix("dataset/"), "real", category or None, file.name, file.path, lines or None)
        for number, file in enumerate(contracts, 1)
        for category, lines in dict.fromkeys(
            (hole.category, " ".join(map(str, hole.lines))) for hole in file.vulnerabilities
        )
    ]
    schema = {"row": pl.UInt32} | dict.fromkeys(("item", "kind", "class", "task", "path", "lines"), pl.String)
    key = _key(rows_frame(rows, schema), name, SMARTBUGS)
    classes: dict[str, str | tuple[str, ...]] = {
        f"SWC-{number}": category for category, numbers in _SWC.items() if category in key.classes for number in numbers
    }
    return PublicKey(SMARTBUGS, key, Matching(by="line", silence="clean", classes=classes))


def _key(cells: pl.DataFrame, name: str, title: str) -> Key:
    cells = cells.with_columns(pl.col("kind").cast(pl.String), benchmark=pl.lit(title), source=pl.lit(title))
    absent = (pl.lit(None, pl.String).alias(column) for column in COLUMNS if column not in cells.columns)
    return key_from_table(cells.with_columns(absent), name)
