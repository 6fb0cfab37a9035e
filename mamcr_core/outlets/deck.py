"""Lays slides out as a PowerPoint file, with charts of its own kind, which can be edited there."""

import io
from collections.abc import Callable, Sequence
from math import isnan
from typing import Any

from pptx import Presentation
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION
from pptx.enum.text import PP_ALIGN
from pptx.util import Inches, Pt

from mamcr_core.document.slides import Plot, Slide
from mamcr_core.document.words import Words
from mamcr_core.text import printable

WIDTH, HEIGHT, MARGIN = 13.333, 7.5, 0.6  # inches
TOP, BOTTOM, CHART_WIDTH = 1.8, 6.9, 8.0
INK, QUIET, STRONG, PALE = "1B232E", "6B7480", "0B6FA8", "A9CFE6"
LONGEST_LABEL = 80
TITLE_AND_TEXT = 1  # among the layouts of the library's template


def deck_bytes(slides: Sequence[Slide], footer: str, words: Words) -> bytes:
    """Gives a 16:9 file. Long names are cut short on the slides, and whole in the notes."""

    def plain(text: str) -> str:
        return printable(words.brief(text)).strip()

    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Inches(WIDTH), Inches(HEIGHT)
    stretch = WIDTH / 10  # the template is 10 inches wide
    for shape in deck.slide_master.placeholders:
        _place(shape, shape.left.inches * stretch, shape.top.inches, shape.width.inches * stretch, shape.height.inches)
    properties = deck.core_properties
    properties.title, properties.author, properties.last_modified_by = plain(footer)[:255], "MAMCR", "MAMCR"
    properties.comments = ""
    for slide in slides:
        page = deck.slides.add_slide(deck.slide_layouts[TITLE_AND_TEXT])
        title, left = plain(slide.title), MARGIN + (CHART_WIDTH + 0.3 if slide.plot else 0)
        _place(page.shapes.title, MARGIN, 0.35, WIDTH - 2 * MARGIN, TOP - 0.5)
        _write(page.shapes.title, [title], _size_for(title, 26, 125), INK, is_bold=True)
        points = [plain(each) for each in slide.points if each]
        _place(page.placeholders[1], left, TOP, WIDTH - MARGIN - left, BOTTOM - TOP)
        _write(
            page.placeholders[1], points, _size_for(" ".join(points), *((16, 430) if slide.plot else (20, 800))), INK
        )
        below = page.shapes.add_textbox(*map(Inches, (MARGIN, BOTTOM + 0.1, WIDTH - 2 * MARGIN, 0.3)))
        _write(below, [plain(footer)], 11, QUIET)
        page.notes_slide.notes_text_frame.text = printable(words.plain(slide.notes))
        if slide.plot:
            _chart(page, slide.plot, plain)
    deck.save(file := io.BytesIO())
    return file.getvalue()


def _size_for(text: str, largest: int, characters: int) -> int:
    """Gives the size in points at which a text takes no more room than so many characters do at the largest."""
    return max(int(largest * min(1, characters / max(len(text), 1)) ** 0.5), 9)


def _place(shape: Any, *inches: float) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Inches, inches)


def _write(shape: Any, paragraphs: Sequence[str], size: int, colour: str, *, is_bold: bool = False) -> None:
    frame = shape.text_frame
    frame.text, frame.word_wrap = "\n".join(paragraphs), True
    for paragraph in frame.paragraphs:
        paragraph.alignment, paragraph.space_after = PP_ALIGN.LEFT, Pt(size / 2 if len(paragraphs) > 1 else 0)
        for run in paragraph.runs:
            run.font.size, run.font.bold, run.font.color.rgb = Pt(size), is_bold, RGBColor.from_string(colour)


def _data(plot: Plot, plain: Callable[[str], str]) -> Any:

    def label(text: str) -> str:
        text = plain(text)
        text = text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"
        # The chart's workbook would take some texts for formulas or links. A space of no width prevents that.
        return text if text[:1].isalnum() and ":" not in text else f"\u200b{text}"

    data: Any = XyChartData() if plot.kind == "curve" else CategoryChartData()
    if plot.kind != "curve":
        data.categories = map(label, plot.labels)
    for name, values in plot.series.items():
        known = [None if each is None or isnan(each) else float(each) for each in values]
        if plot.kind != "curve":
            data.add_series(name, known)
        elif points := [(x, y) for x, y in zip(plot.labels, known, strict=True) if y is not None]:
            series = data.add_series(name)
            for point in points:
                series.add_data_point(*point)
    return data


def _chart(page: Any, plot: Plot, plain: Callable[[str], str]) -> None:
    kind = {
        "bars": XL_CHART_TYPE.BAR_CLUSTERED,
        "ranges": XL_CHART_TYPE.BAR_STACKED,
        "columns": XL_CHART_TYPE.COLUMN_CLUSTERED,
        "line": XL_CHART_TYPE.LINE_MARKERS,
        "curve": XL_CHART_TYPE.XY_SCATTER_LINES,
    }[plot.kind]
    box = map(Inches, (MARGIN, TOP, CHART_WIDTH, BOTTOM - TOP))
    chart = page.shapes.add_chart(kind, *box, _data(plot, plain)).chart
    is_large = any(abs(each or 0) >= 1000 for values in plot.series.values() for each in values)
    figure = "0%" if plot.are_shares else "#,##0" if is_large else "General"
    chart.font.size, chart.has_title, chart.has_legend = Pt(13), False, len(plot.series) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    for axis, title in ((chart.value_axis, plot.value_title), (chart.category_axis, plot.label_title)):
        axis.has_major_gridlines, axis.tick_label_position = False, XL_TICK_LABEL_POSITION.LOW
        if title:
            axis.axis_title.text_frame.text = plain(title)[: 2 * LONGEST_LABEL]
            for run in axis.axis_title.text_frame.paragraphs[0].runs:
                run.font.size, run.font.bold = Pt(12), False
    chart.value_axis.tick_labels.number_format, chart.value_axis.tick_labels.number_format_is_linked = figure, False
    if plot.kind in ("bars", "ranges"):
        chart.category_axis.reverse_order = True
    if plot.kind == "curve":
        chart.category_axis.minimum_scale, chart.category_axis.maximum_scale = min(plot.labels), max(plot.labels)
    colours = [None, PALE, STRONG] if plot.kind == "ranges" else [STRONG, PALE]
    for series, colour in zip(chart.plots[0].series, colours, strict=False):
        _paint(series, colour and RGBColor.from_string(colour), plot, is_first=colour == STRONG)
    if plot.kind in ("bars", "columns") and plot.are_shares:
        chart.plots[0].has_data_labels = True
        labels = chart.plots[0].data_labels
        labels.show_value, labels.number_format, labels.number_format_is_linked = True, figure, False


def _paint(series: Any, colour: Any, plot: Plot, *, is_first: bool) -> None:
    """Colours a series, or hides it. Of two along a scale, the first is a line and the second is dots."""
    if plot.kind not in ("line", "curve"):
        fill, series.invert_if_negative = series.format.fill, False
    elif is_first:
        fill, series.marker.style, series.smooth = series.format.line.fill, XL_MARKER_STYLE.NONE, False
    else:
        series.format.line.fill.background()
        fill, series.marker.style, series.marker.size = series.marker.format.fill, XL_MARKER_STYLE.CIRCLE, 7
    if colour is None:
        fill.background()
    else:
        fill.solid()
        fill.fore_color.rgb = colour
