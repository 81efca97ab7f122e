from html.parser import HTMLParser
from xml.etree import ElementTree

import markdown
import msgspec
import pytest

from ams.fairness.study import run_study
from ams.records.predictions import Band, Comparison, Curve, Exhibit, Gate, Picture, Plot, Score
from ams.site.findings.exhibits import plot_file, render_exhibit

SVG = "{http://www.w3.org/2000/svg}"


class Page(HTMLParser):
    def __init__(self, exhibit):
        super().__init__()
        self.tags, self.text = [], ""
        stored = msgspec.json.decode(msgspec.json.encode(exhibit), type=Exhibit)
        self.feed(markdown.markdown(render_exhibit(stored), extensions=["attr_list", "md_in_html"]))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def plot(*points, bands=()):
    return Plot("T", "x", "y", (Curve("c", points), Curve("c", points, dots=True)), bands)


def test_the_five_roms_are_shown_side_by_side_with_their_winners_and_gates():
    page = Page(run_study(None, parts=["five-roms"])[0].exhibit)
    pictures = [said.get("alt") or said["aria-label"] for tag, said in page.tags if "img" in (tag, said.get("role"))]
    assert pictures[:3] == [f"ROM A: relocation: {role}" for role in ("Reference", "Other right answer", "Blank")]
    assert len(pictures) == 15
    assert "pixel share0.98630.9932 wins" in page.text
    assert "pixel share0.99660.9966\n" in page.text
    assert page.text.count("4 of 4 passed") == 5


def test_a_prediction_is_drawn_where_its_numbers_say():
    bands = Band("in", "0.2", "0.5", "0.1", "0.6"), Band("out", "0.5", "0.25", "0.25", "1")
    drawn = ElementTree.fromstring(plot_file(plot(("0", "0"), ("1", "1"), bands=bands)))
    ticks = {text.text: text.attrib for text in drawn.iter(f"{SVG}text") if text.get("dy") == "4"}
    ring = list(drawn.iter(f"{SVG}circle"))[1]
    band = [line for line in drawn.iter(f"{SVG}line") if line.get("stroke-width") == "14"][1]
    assert (ring.get("cx"), ring.get("cy"), band.get("y2")) == ("54.5%", ticks["1"]["y"], ticks["0"]["y"])
    assert "".join(drawn.itertext()).count("falsified") == 1


@pytest.mark.parametrize("ys", [(), ("0",), ("5", "5"), ("-" + "9" * 30, "9" * 30), ("0", "0." + "0" * 29 + "1")])
def test_any_admissible_numbers_can_be_plotted(ys):
    page = Page(Exhibit(plots=(plot(*((y, y) for y in ys)),)))
    heights = [float(attributes["y"]) for tag, attributes in page.tags if tag == "svg" and "y" in attributes]
    assert len(heights) == len(ys) + 1
    assert all(0 < height < 400 for height in heights)


def test_users_text_stays_text_and_a_failed_gate_is_open():
    text = '<script>"x"</script>\n\n# [a](javascript:b) {: onclick=c }'
    picture = Picture(text, "iVBORw0KGgo", (Score(text, "1"),))
    shown = Plot(text, text, text, (Curve(text, (("0", "0"),)),), note=text)
    page = Page(Exhibit((Comparison(text, (picture,), text),), (shown,), (Gate(text, text, False, text),)))
    assert not {"script", "a", "h1"} & {tag for tag, _ in page.tags}
    assert page.text.count(text) == 14
    assert ("details", {"class": "ams-more", "open": None}) in page.tags
    assert text in "".join(ElementTree.fromstring(plot_file(shown)).itertext())
