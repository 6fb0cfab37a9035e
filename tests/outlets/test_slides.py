import io

import openpyxl
import pytest
from pptx import Presentation
from support.audits import KINDS, saved
from support.facts import facts, the

from mamcr_core import load
from mamcr_core.catalogue.wording import sentence
from mamcr_core.document.slides import Plot, Slide
from mamcr_core.document.words import Words
from mamcr_core.facts.topics import LeadingTopics, TopicWorth
from mamcr_core.outlets.deck import deck_bytes
from mamcr_core.outlets.slides import slides_bytes


def charts_in(deck):
    return [shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart]


@pytest.mark.parametrize("kind", KINDS)
def test_every_slide_has_a_finding_and_notes_and_stays_on_the_page(kind):
    deck = Presentation(io.BytesIO(slides_bytes(saved(kind).findings)))
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9, abs=0.001)
    assert len(deck.slides) == 1 if kind == "no skill" else 3 <= len(deck.slides) <= 6
    for slide in deck.slides:
        assert slide.shapes.title.text.endswith(".") and slide.notes_slide.notes_text_frame.text
        assert max(each.left + each.width for each in slide.shapes) <= deck.slide_width
        assert max(each.top + each.height for each in slide.shapes) <= deck.slide_height


def test_the_first_slide_is_the_answer_with_the_facts_figures_also_without_rows(tmp_path):
    found = load(saved("regression").to_bytes())
    found.slides(tmp_path / "slides.pptx")
    deck, worths = Presentation(tmp_path / "slides.pptx"), facts(found, TopicWorth)
    plot = charts_in(deck)[0].plots[0]
    assert deck.slides[0].shapes.title.text == sentence(the(found, LeadingTopics))
    assert list(plot.categories) == [each.name for each in worths]
    assert plot.series[0].values == pytest.approx([max(each.estimate.value, 0) for each in worths])
    assert plot.series[1].values == pytest.approx([each.alone.value for each in worths])


def test_a_name_stays_text_in_a_charts_workbook():
    names = ["=1+1", "{=A1}", "http://example.org", "a\x0bb", "<b>&"]
    slide = Slide("\x00A title", names, "", Plot("bars", names, {"cost": [0.1] * 5}, "=2"))
    (chart,) = charts_in(Presentation(io.BytesIO(deck_bytes([slide], "", Words()))))
    cells = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active["A"][1:]
    assert [(cell.data_type, cell.hyperlink) for cell in cells] == [("s", None)] * 5
    assert [cell.value.lstrip("\u200b") for cell in cells] == [name.replace("\x0b", " ") for name in names]
