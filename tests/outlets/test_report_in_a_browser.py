import csv
import re
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from support.audits import real
from support.planted import ODD_NAMES, with_a_pair
from support.problems import quick_audit

from mamcr_core.outlets.brief import brief_html
from mamcr_core.outlets.report import report_html

A4_POINTS = (595, 842)


@pytest.fixture(scope="module")
def opened(browser, tmp_path_factory):
    """The report, opened from a file with the network blocked."""
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(report_html(real("odd names")), encoding="utf-8")
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 720})
    page, requests, errors = context.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    # A request that the page's own policy stops shows here, not as a request.
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.goto(path.as_uri())
    page.locator("figure").last.locator(".scatterlayer .point").first.wait_for()
    yield SimpleNamespace(page=page, requests=requests, errors=errors, address=path.as_uri())
    context.close()


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path()


def pages_printed(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True)))


def test_the_fullest_brief_prints_on_one_page(page):
    frame = with_a_pair().assign(
        **{
            f"how much the household spent on item {n} last year": lambda it, n=n: it.age + n * it.dose**n
            for n in range(1, 6)
        }
    )
    frame["group"], known = np.where(frame.age + frame.site > 0, "the first group", "the second group"), frame[:1000]
    model = LinearRegression().fit(known[["age", "site"]], known.y)
    options = {"protected": ["group", "side"], "favourable": "high", "epsilon": 0.001, "models": 20}
    found = quick_audit(frame[:1000], model=model, held_out=frame[1000:], **options).at(0.05)
    page.set_content(brief_html(found.findings))
    assert "Protected groups" in page.locator(".mamcr-validation li").first.inner_text()
    assert page.locator("[role=rowheader]").count() == 3 and pages_printed(page) == 1


def test_every_chart_is_drawn_with_no_request(opened):
    figures = opened.page.locator("figure").all()
    assert len(figures) >= 16
    for figure in figures:
        assert figure.locator(".cartesianlayer :is(.point, .js-line, .hm image)").count(), figure.inner_text()
    assert [url for url in opened.requests if not url.startswith(("data:", "blob:"))] == [opened.address]
    assert opened.errors == []
    assert opened.page.locator(".modebar-btn, a[href^='http']").count() == 0
    policy = opened.page.locator("meta[http-equiv='Content-Security-Policy']").get_attribute("content")
    assert policy.startswith("default-src 'none'")


def test_names_show_as_typed(opened):
    names, page = {*ODD_NAMES, "2019", "</script>"}, opened.page
    assert names <= set(page.locator("#ranges td:first-child").all_inner_texts())
    assert names <= set(page.locator("figure").first.locator(".ytick text").all_text_contents())
    assert page.locator("b:not(.mamcr-name, .mamcr-front b), b b").count() == 0


def test_no_text_of_a_chart_is_clipped(opened):
    clipped = opened.page.evaluate(
        """() => [...document.querySelectorAll(".chart")].flatMap(chart => {
            const frame = chart.getBoundingClientRect();
            return [...chart.querySelectorAll("text")].filter(text => {
                const box = text.getBoundingClientRect();
                return box.width && (box.left < frame.left - 2 || box.right > frame.right + 2
                    || box.top < frame.top - 2 || box.bottom > frame.bottom + 2);
            }).map(text => text.textContent);
        })"""
    )
    assert clipped == []


def test_every_table_downloads_with_formulas_made_inert(opened):
    page = opened.page
    assert (
        page.locator(".table:has(table):has(a[download$='.csv'])").count()
        == page.locator("table:not(.mamcr-brief *)").count()
    )
    with download(page, page.locator("#ranges a")).open(encoding="utf-8-sig") as file:
        verdicts = {row["feature"]: row["verdict"] for row in csv.DictReader(file)}
    expected = real("odd names").verdicts
    expected["'=1+1"] = expected.pop("=1+1")
    assert verdicts == expected


@pytest.mark.parametrize("kind", [".barlayer .point", ".hm"])
def test_a_chart_downloads_as_an_image(opened, kind):
    button = opened.page.locator(f"figure:has({kind}) button").first
    image = download(opened.page, button).read_bytes()
    assert image.startswith(b"\x89PNG") and len(image) > 20_000
    figure = opened.page.locator(f"figure:has({kind})").first
    drawing = ElementTree.parse(download(opened.page, figure.get_by_role("button", name="SVG")))
    words = " ".join(each.text or "" for each in drawing.iter("{http://www.w3.org/2000/svg}text"))
    assert figure.locator("h3").inner_text() in words and figure.locator("figcaption p").inner_text() in words
    assert opened.errors == []


def test_it_prints_to_a4_with_room_for_each_chart(opened):
    page = opened.page
    size = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", page.pdf(prefer_css_page_size=True)).groups()
    assert [float(side) for side in size] == pytest.approx(A4_POINTS, abs=2)
    shorter = pages_printed(page)
    page.get_by_label("Print the appendix too").check()
    assert shorter < pages_printed(page) - 5
    page.emulate_media(media="print")
    boxes = [part.bounding_box() for part in page.locator("figure, table, .svg-container").all()]
    page.emulate_media(media="null")
    assert max(box["x"] + box["width"] for box in boxes) <= 180 / 25.4 * 96
