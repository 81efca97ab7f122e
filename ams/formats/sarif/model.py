"""The parts of SARIF 2.1.0 that scoring reads. Numbers in comments are sections of the OASIS specification.

Everything else is skipped unparsed, which is what keeps a large log small in memory.
"""

from typing import Annotated, Any

import msgspec

LineNumber = Annotated[int, msgspec.Meta(ge=-1, le=2**53)]


class Part(msgspec.Struct, rename="camel", gc=False, frozen=True):
    pass


class Message(Part, frozen=True):
    text: str = ""


class Properties(Part, frozen=True):
    tags: Any = None
    cwe: Any = None


class ComponentReference(Part, frozen=True):  # 3.54
    name: str | None = None
    index: int = -1
    guid: str | None = None


class RuleReference(Part, frozen=True):  # 3.52
    id: str | None = None
    index: int = -1
    guid: str | None = None
    tool_component: ComponentReference | None = None


class Relationship(Part, frozen=True):  # 3.53
    target: RuleReference
    kinds: tuple[str, ...] = ("relevant",)


class Rule(Part, frozen=True):  # 3.49
    id: str | None = None
    name: str | None = None
    guid: str | None = None
    relationships: tuple[Relationship, ...] | None = None
    properties: Properties | None = None


class Component(Part, frozen=True):  # 3.19
    name: str = ""
    guid: str | None = None
    rules: tuple[Rule, ...] | None = None
    taxa: tuple[Rule, ...] | None = None


class Tool(Part, frozen=True):
    driver: Component = Component()
    extensions: tuple[Component, ...] | None = None


class ArtifactLocation(Part, frozen=True):  # 3.4
    uri: str | None = None
    uri_base_id: str | None = None
    index: int = -1


class Artifact(Part, frozen=True):  # 3.24
    location: ArtifactLocation | None = None


class Region(Part, frozen=True):  # 3.30
    start_line: LineNumber | None = None
    end_line: LineNumber | None = None


class PhysicalLocation(Part, frozen=True):
    artifact_location: ArtifactLocation | None = None
    region: Region | None = None


class Location(Part, frozen=True):
    physical_location: PhysicalLocation | None = None


class Suppression(Part, frozen=True):  # 3.35
    status: str | None = None


class Result(Part, frozen=True):  # 3.27
    rule_id: str | None = None
    rule_index: int = -1
    rule: RuleReference | None = None
    kind: str | None = None
    message: msgspec.Raw = msgspec.Raw()
    locations: tuple[Location, ...] | None = None
    analysis_target: ArtifactLocation | None = None
    suppressions: tuple[Suppression, ...] | None = None
    baseline_state: str | None = None
    taxa: tuple[RuleReference, ...] | None = None
    properties: Properties | None = None


class Notification(Part, frozen=True):  # 3.58
    level: str = "warning"
    message: Message = Message()
    descriptor: RuleReference = RuleReference()
    exception: Part | None = None
    locations: tuple[Location, ...] | None = None


class Invocation(Part, frozen=True):  # 3.20
    execution_successful: bool = True
    tool_execution_notifications: tuple[Notification, ...] | None = None
    tool_configuration_notifications: tuple[Notification, ...] | None = None


class Run(Part, frozen=True):  # 3.14
    tool: Tool = Tool()
    results: tuple[msgspec.Raw, ...] | None = None  # Each is a Result, and is parsed when its turn comes.
    invocations: tuple[Invocation, ...] | None = None
    artifacts: tuple[Artifact, ...] | None = None
    original_uri_base_ids: dict[str, ArtifactLocation] | None = None
    taxonomies: tuple[Component, ...] | None = None
    external_property_file_references: dict[str, Any] | None = None


class Log(Part, frozen=True):
    runs: tuple[Run, ...] | None
    version: str = "2.1.0"
