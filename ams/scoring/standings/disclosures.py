"""An amendment cannot rename a run's auditor or improve its standing, but what it admits to is shown."""

from collections.abc import Sequence

from msgspec.structs import replace

from ams.records.protocol import Protocol, Repairs


def with_disclosures(protocol: Protocol, amendments: Sequence[Protocol]) -> Protocol:
    every = [protocol, *amendments]
    conflicts = dict.fromkeys(filter(None, (each.parties.conflicts.strip() for each in every)))
    parties = replace(protocol.parties, conflicts=" As amended: ".join(conflicts))
    if any(each.parties.fees_depend_on_results for each in every):
        parties = replace(parties, fees_depend_on_results=True)
    if any(each.parties.tier == "S" for each in every):
        parties = replace(parties, tier="S")
    is_model = any(each.auditor.kind == "model" for each in every)
    return replace(
        protocol,
        auditor=replace(protocol.auditor, kind="model") if is_model else protocol.auditor,
        parties=parties,
        models=tuple(dict.fromkeys(model for each in every for model in each.models)),
        repairs=Repairs(any(each.repairs.ships_fixes for each in every)),
    )
