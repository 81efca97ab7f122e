"""Find a SARIF result's rule, and the other names that a matching may know it by."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from ams.formats.sarif.model import Component, ComponentReference, Properties, Result, Rule, RuleReference, Run

T = TypeVar("T")
_CWE = re.compile(r"(?<![a-z])cwe[-_:/ ]?0*([0-9]{1,6})(?![0-9])", re.IGNORECASE)
_NUMBER = re.compile(r"0*([0-9]{1,6})")
_ALWAYS = {"equal", "superset"}  # 3.53.3
_SOMETIMES = _ALWAYS | {"subset", "incomparable", "relevant"}


def at_index(things: Sequence[T] | None, index: int) -> T | None:
    return things[index] if things and 0 <= index < len(things) else None


class Rules:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._by_name: dict[str, Rule] = {}
        for component in reversed((run.tool.driver, *(run.tool.extensions or ()))):
            self._by_name |= {name: rule for rule in component.rules or () for name in (rule.id, rule.guid) if name}
        self._seen: dict[object, tuple[str | None, str]] = {}

    def names(self, result: Result) -> tuple[str | None, str]:
        """The rule's id, and its aliases, one a line."""
        tagged = tuple(_tagged(result.properties)) if result.properties else ()
        asked = (result.rule_id, result.rule_index, result.rule, result.taxa, tagged)
        return self._seen.get(asked) or self._seen.setdefault(asked, self._names(result, tagged))

    def _names(self, result: Result, tagged: Iterable[str]) -> tuple[str | None, str]:
        reference = result.rule or RuleReference()
        rule_id = result.rule_id or reference.id
        rule = self._rule(rule_id, max(result.rule_index, reference.index), reference)
        # 3.27.8: a result that lists its own CWEs takes from its rule only those that hold for all the rule's results.
        own = [*tagged, *self._taxa(result.taxa or ())]
        kinds = _ALWAYS if own else _SOMETIMES
        related = [link.target for link in rule.relationships or () if kinds.intersection(link.kinds)]
        numbers = [*(own or _tagged(rule.properties)), *self._taxa(related)]
        aliases = {f"CWE-{number}" for number in numbers} | {rule.id, rule.name}
        return rule_id or rule.id, "\n".join(sorted(name for name in aliases if name and name != rule_id))

    def _rule(self, rule_id: str | None, index: int, reference: RuleReference) -> Rule:
        component = _component(reference.tool_component, self._run.tool.extensions) or self._run.tool.driver
        rule = at_index(component.rules, index)
        # Merged logs carry stale indexes. An id may add one level to its rule's (3.27.5).
        parent = (rule_id or "").rpartition("/")[0]
        if rule and (not rule_id or rule.id in (rule_id, parent)):
            return rule
        known = (self._by_name.get(name) for name in (reference.guid, rule_id, parent) if name)
        return next((rule for rule in known if rule), Rule(id=parent or None))

    def _taxa(self, references: Iterable[RuleReference]) -> Iterator[str]:
        for reference in references:
            taxonomy = _component(reference.tool_component, self._run.taxonomies) or Component()
            taxon = at_index(taxonomy.taxa, reference.index)
            if not taxon and reference.guid:
                taxon = next((taxon for taxon in taxonomy.taxa or () if taxon.guid == reference.guid), None)
            name = reference.id or (taxon and taxon.id) or ""
            called = taxonomy.name or (reference.tool_component and reference.tool_component.name) or ""
            if found := _CWE.fullmatch(name) or ("cwe" in called.casefold() and _NUMBER.fullmatch(name)):
                yield found[1]


def _component(reference: ComponentReference | None, among: Sequence[Component] | None) -> Component | None:
    if reference is None:
        return None
    for component in among or ():
        if (reference.guid and reference.guid == component.guid) or reference.name == component.name:
            return component
    return at_index(among, reference.index)


def _tagged(properties: Properties | None) -> Iterator[str]:
    """CWE numbers in a property bag: "external/cwe/cwe-089" or "CWE-89: ..." as a tag, or a `cwe` property."""
    if properties is None:
        return
    for tag in properties.tags if isinstance(properties.tags, list) else ():
        if found := _CWE.search(str(tag)):
            yield found[1]
    if properties.cwe:
        for value in properties.cwe if isinstance(properties.cwe, list) else [properties.cwe]:
            if found := _CWE.search(str(value)) or _NUMBER.fullmatch(str(value)):
                yield found[1]
