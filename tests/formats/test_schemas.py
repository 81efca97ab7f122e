import json

from typer.testing import CliRunner

from ams.cli.measuring.schema import app
from ams.formats.finding_rows import FINDING_COLUMNS
from ams.scoring.key import COLUMNS


def schema(name):
    return json.loads(CliRunner().invoke(app, [name]).stdout)


def test_row_schemas_have_the_columns_that_are_read():
    assert tuple(schema("key")["properties"]) == COLUMNS
    assert list(schema("findings")["properties"]) == FINDING_COLUMNS.names


def test_the_protocols_schema_holds_the_matchings():
    matching = schema("matching")["$defs"]["Matching"]
    assert schema("protocol")["$defs"]["Matching"] == matching
    assert sorted(matching["properties"]["by"]["enum"]) == ["class", "item", "line"]
