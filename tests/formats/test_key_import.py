import json

import pytest

from ams.cli.measuring.key_import import import_key
from ams.errors import BadInputError
from ams.formats.keys import read_key_file
from ams.formats.label_comments import strip_labels
from ams.formats.public_keys import read_public_key
from ams.formats.scoring_protocol import read_scoring_protocol

OWASP = "# test name, category, real vulnerability, cwe, Benchmark version: 9.9\nT1,sqli,true,89\nT2,sqli,false,89"
CONTRACT = """/*
 * @vulnerable_at_lines: 7
 */
// SPDX-License-Identifier: MIT
string url = "http://a/*b"; /* reentrant */ uint x;
    // <yes> <report> REENTRANCY
call();
// the end"""


def contracts(path="dataset/other/a.sol"):
    holes = [{"lines": [7], "category": "reentrancy"}] * 2 + [{"lines": [5, 6], "category": "other"}]
    return json.dumps([{"name": "a.sol", "path": path, "vulnerabilities": holes}])


def lay_out(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def test_owasp_with_its_items(tmp_path, capsys):
    lay_out(tmp_path, {"e.csv": OWASP, "code/T1.py": "x = '#sqli'  # bad\n", "code/T1.xml": "", "code/T2.py": ""})
    import_key(tmp_path / "e.csv", tmp_path / "key", tmp_path)
    rows = read_key_file(tmp_path / "key").rows()
    assert [(row["kind"], row["class"], row["path"], row["source"]) for row in rows] == [
        ("planted", "sqli", "code/T1.py", "OWASP Benchmark 9.9"),
        ("clean", "sqli", "code/T2.py", "OWASP Benchmark 9.9"),
    ]
    assert read_scoring_protocol((tmp_path / "key/matching.toml").read_bytes(), "").matching.classes == {
        "CWE-89": "sqli"
    }
    assert (tmp_path / "key/code/T1.py").read_text() == "x = '#sqli'\n"
    assert "1 item of 2 still name" in capsys.readouterr().err
    with pytest.raises(BadInputError, match="not empty"):
        import_key(tmp_path / "e.csv", tmp_path / "key")


@pytest.mark.parametrize("strip", [True, False])
def test_smartbugs_with_its_items(tmp_path, strip):
    lay_out(tmp_path, {"v.json": contracts(), "dataset/other/a.sol": CONTRACT})
    import_key(tmp_path / "v.json", tmp_path / "key", tmp_path, strip)
    assert [(row["item"], row["lines"]) for row in read_key_file(tmp_path / "key").rows()] == [
        *(("other/a.sol", "7"), ("other/a.sol", "5 6"))
    ]
    stripped = [
        "",
        "",
        "",
        "// SPDX-License-Identifier: MIT",
        'string url = "http://a/*b";   uint x;',
        "",
        "call();",
        "",
    ]
    assert (tmp_path / "key/dataset/other/a.sol").read_text().splitlines() == (
        stripped if strip else CONTRACT.splitlines()
    )


def test_a_credit_stays_and_its_label_goes():
    source = b"/* @author: A\r\n * @vulnerable_at_lines: 3 */\r\nx(); // safe\r\n"
    assert strip_labels(source, ".sol") == b"/* @author: A\r\n * */\r\nx();\r\n"


@pytest.mark.parametrize("path", ["dataset/absent.sol", "../outside.sol", "link.sol"])
def test_nothing_is_written_unless_every_item_is_in_the_benchmark(tmp_path, path):
    lay_out(tmp_path, {"in/v.json": contracts(path), "outside.sol": "secret"})
    (tmp_path / "in/link.sol").symlink_to(tmp_path / "outside.sol")
    with pytest.raises(BadInputError, match=r"\.sol"):
        import_key(tmp_path / "in/v.json", tmp_path / "key", tmp_path / "in")
    assert not (tmp_path / "key").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OWASP.replace("false", "perhaps"), "row 3: the real vulnerability 'perhaps'"),
        (OWASP.replace("true,89", "true,x"), "row 2: the cwe"),
        ("item,kind\na,clean", "expectedresults"),
        ('[{"name": "a.sol"}]', "missing required field `path`"),
    ],
)
def test_what_is_refused(text, cause):
    with pytest.raises(BadInputError, match=cause):
        read_public_key(text.encode(), "file")
