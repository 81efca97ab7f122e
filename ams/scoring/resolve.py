"""Tie findings to a key's items and classes. Nothing here looks at which items hold holes, so a dry run can show it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from ams.errors import BadInputError
from ams.records.matching import Matching
from ams.scoring.classes import ClassMap, listed
from ams.scoring.findings import Findings, refuse_contradictions, shown
from ams.scoring.key import Key
from ams.scoring.paths import PathIndex

NO_PATH = "(no location)"
NO_RULE = "(no class)"


@dataclass(frozen=True)
class RuleUse:
    rule: str
    cwes: list[str]
    classes: list[str]
    unmapped: list[str]
    findings: int


@dataclass(frozen=True, eq=False)
class Resolved:
    said: pl.DataFrame  # the findings that are about items of the key, with `item_no`
    flags: pl.DataFrame  # of those the flags, one row for each `class`; an unmapped rule stands as its own class
    others: str
    rules: list[RuleUse]
    unmapped_rules: Counter[str]
    unmapped_paths: Counter[str]
    strangers: list[str]  # classes that the matching names and the key lacks
    ignored: int
    suppressed: int
    problem: BadInputError | None

    @property
    def flagged_items(self) -> pl.Series:
        """The number of each item with a flag, even by a rule that is unmapped or ignored."""
        return self.said["item_no"].filter(self.said["status"] == "flagged")

    @property
    def unread(self) -> int:
        """How many items the auditor says that it failed on."""
        return self.said.filter(pl.col("status").is_in(["error", "timeout"]))["item_no"].n_unique()


def resolve(key: Key, findings: Findings, matching: Matching) -> Resolved:
    everything, others = _with_items(key, findings)
    flagged, on_item = everything["status"] == "flagged", everything["item_no"].is_not_null()
    outside = Counter(everything["name"].filter(flagged & ~on_item).fill_null(NO_PATH))
    said = everything.filter(on_item)
    if key.frame.height < key.size:
        said = said.filter(pl.col("item_no").is_in(key.frame["item_no"].implode()))
    flags = said.filter(said["status"] == "flagged")

    class_map = ClassMap(key.classes, matching)
    rules, table = [], []
    unmapped: Counter[str] = Counter()
    for rule, aliases, count in flags.group_by("rule", "aliases").len().iter_rows():
        classes, unknown = class_map.lookup(rule, aliases)
        unknown = [name or NO_RULE for name in unknown]
        cwes = [name for name in listed(aliases or "") if name.startswith("CWE-")]
        rules.append(RuleUse(rule or NO_RULE, cwes, classes, unknown, count))
        table += [(rule, aliases, name, name in classes) for name in classes + unknown]
        if matching.by != "item":
            unmapped.update(dict.fromkeys(unknown, count))
    rules.sort(key=lambda use: (-use.findings, use.rule, use.cwes))
    schema = pl.Schema({"rule": pl.String, "aliases": pl.String, "class": pl.String, "mapped": pl.Boolean})
    classed = flags.join(pl.DataFrame(table, schema, orient="row"), on=["rule", "aliases"], nulls_equal=True)

    problem = _problem(key, findings, matching, flags, rules)
    if outside and not (flagged & on_item).any() and others == findings.others:
        cause = f"none of its findings is in an item of the key; one path is {shown(min(outside))}"
        problem = BadInputError(findings.name, cause, "Check the key's `path` column; --dry-run lists every path.")
    ignored = sum(use.findings for use in rules if not use.classes and not use.unmapped)
    return Resolved(
        said, classed, others, rules, unmapped, outside, class_map.strangers, ignored, findings.suppressed, problem
    )


def _problem(
    key: Key, findings: Findings, matching: Matching, flags: pl.DataFrame, rules: list[RuleUse]
) -> BadInputError | None:
    """A sign that the matching, not the auditor, would be the cause of a score of nothing."""
    if matching.by == "item" or not rules or not key.classes:
        return None
    # A program that prints class names, with no table between, has simply named the wrong ones.
    direct = not findings.strict and not matching.classes and not flags["aliases"].count()
    if all(use.unmapped and not use.classes for use in rules) and not (direct and flags["rule"].count()):
        if not flags["rule"].count():
            remedy = f'Fill in `class` ({", ".join(key.classes[:30])}), or match with by = "item".'
            return BadInputError(findings.name, "none of its flags has a class", remedy)
        cause = f"none of its findings maps to a class; the commonest is {shown(rules[0].rule)}"
        remedy = (
            'Map the rules under [matching.classes], or match with by = "item"; `ams score --dry-run` lists every rule.'
        )
        return BadInputError(findings.name, cause, remedy)
    if matching.by == "line" and (spread := _in_several_files(key, flags)):
        cause = f"it flags several files of the item {shown(spread)}, and the key's lines could be in any of them"
        return BadInputError(findings.name, cause, 'Give one file as the item\'s `path`, or use by = "class".')
    if matching.by == "line" and not flags["line"].count() and not direct:
        return BadInputError(findings.name, "none of its findings has a line", 'Add them, or use by = "class".')
    return None


def _in_several_files(key: Key, flags: pl.DataFrame) -> str | None:
    files = pl.col("name").str.extract(r"([^/\\]*)$").n_unique().over("item_no")
    spread = flags.filter("is_path").filter(files > 1)["item_no"].implode()
    return next(iter(key.frame.drop_nulls("lines").filter(pl.col("item_no").is_in(spread))["item"]), None)


def unmapped(runs: Sequence[Resolved]) -> tuple[Counter[str], Counter[str]]:
    """How many findings each unmapped rule has, and each path outside the key; the commonest first."""

    def total(counts: Iterable[Counter[str]]) -> Counter[str]:
        return Counter(dict(sorted(sum(counts, Counter[str]()).items(), key=lambda pair: (-pair[1], pair[0]))))

    return total(run.unmapped_rules for run in runs), total(run.unmapped_paths for run in runs)


def _with_items(key: Key, findings: Findings) -> tuple[pl.DataFrame, str]:
    """The findings with `item_no`, null outside the key; and the status of items that they do not mention."""
    if findings.frame["name"].equals(key.names["name"]):  # one row for each item, in the key's order
        frame = findings.frame.with_columns(key.names["item_no"])
    else:
        frame = findings.frame.join(key.names.select("name", "item_no"), on="name", how="left")
    loose = frame["is_path"] | frame["item_no"].is_null()
    if not loose.any():
        return frame, findings.others
    rest = frame.filter(loose).drop("item_no")
    ids = rest["name"].filter(~rest["is_path"]).unique().to_list()
    respelt = _by_other_case(key, ids) if ids else []
    numbers = {asked: number for asked, _, number in respelt}
    if respelt and findings.strict:
        names = pl.col("name").replace({asked: name for asked, name, _ in respelt})
        refuse_contradictions(frame.with_columns(names), findings.name)
    paths = {*rest["name"].filter(rest["is_path"]).drop_nulls().unique(), *ids} - numbers.keys()
    if paths:
        numbers |= PathIndex(key.names.iter_rows()).locate(paths, findings.name)
    unknown = [name for name in ids if name not in numbers]
    if findings.strict:
        findings.refuse_unknown(unknown)
    rest = rest.with_columns(item_no=pl.col("name").replace_strict(numbers, default=None, return_dtype=pl.UInt32))
    # A program that names an unknown item meant some item, so its silence about the others is no answer.
    return pl.concat([frame.filter(~loose), rest]), "error" if unknown else findings.others


def _by_other_case(key: Key, ids: list[str]) -> list[tuple[str, str, int]]:
    """(id as asked, id in the key, number), where just one id of the key differs from it only in case."""
    lower = pl.col("name").str.to_lowercase()
    known = key.names.select("item_no", known="name", lower=lower).unique("lower", keep="none")
    asked = pl.DataFrame({"name": ids}).with_columns(lower=lower)
    return asked.join(known, on="lower").select("name", "known", "item_no").rows()
