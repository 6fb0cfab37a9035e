"""The samples, as a visitor meets them."""

import io
import json
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect
from pptx import Presentation
from sklearn.metrics import d2_log_loss_score
from support import driver
from support.driver import go, press, settle, visit, whisker_ends


def test_a_deep_link_opens_every_page_and_nothing_leaves_loopback(page, server):
    hosts, errors = set(), []
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    page.on("websocket", lambda socket: hosts.add(urlsplit(socket.url).hostname))
    page.on("pageerror", lambda error: errors.append(error))
    visit(page, f"{server}/stability?tab=coverage")
    expect(page.get_by_role("heading", level=1)).to_have_text("Stability")
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    driver.epsilon_slider(page).press("ArrowRight")
    for title in driver.PAGES:
        go(page, title)
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.get_by_test_id("stSidebar")).to_contain_text("5.5%")
        expect(page.get_by_test_id("stSidebar").get_by_role("button", name="Report")).to_be_visible()
    assert hosts - {None} == {"127.0.0.1"}
    assert not errors


def test_the_controls_change_the_ranges_and_a_link_restores_them(page, server, stranger):
    visit(page, f"{server}/?sample=compas")
    expect(page.get_by_text("What matters most is clean record")).to_be_visible()
    at_five = whisker_ends(page)
    driver.epsilon_slider(page).press("End")
    expect(page.get_by_text("Needed: surely over 10%").first).to_be_visible()
    settle(page)
    at_ten = whisker_ends(page)
    assert sum(at_ten[1::2]) > sum(at_five[1::2])

    press(page, "LOFO")
    page.wait_for_url("**explainers=dalex*")
    driver.choose(page, "Highlight a feature", "male")
    expect(page.locator(".mamcr-lit th")).to_have_text("male")
    settle(page)
    without_lofo = whisker_ends(page)
    assert without_lofo != at_ten

    go(page, "Stability")
    page.get_by_role("radio", name="Every ε").click()
    driver.settle(page)
    go(page, "Overview")
    visit(stranger, page.url)
    assert whisker_ends(stranger) == whisker_ends(page) == without_lofo
    expect(stranger.locator(".mamcr-lit th")).to_have_text("male")


def test_a_whiskers_end_shows_its_model(page, server):
    visit(page, f"{server}/?sample=compas")
    upper = whisker_ends(page)[1]
    press(page, "Every column's range")
    settle(page)
    driver.click_upper_end(page, 0)
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"gives clean record {upper:.1%}".replace(".0%", "%"))
    recipe = json.loads(driver.download(page, "Recipe"))
    expect(dialog).to_contain_text(f"skill {recipe['score']:.3f}")
    predictions = pd.read_csv(io.BytesIO(driver.download(page, "Held-out predictions")))
    skill = d2_log_loss_score(predictions.actual, predictions["probability of 1"])
    assert skill == pytest.approx(recipe["held_out_score"], abs=1e-4)

    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_have_count(0)
    go(page, "Overview")
    page.get_by_role("button", name="misdemeanor charge", exact=True).press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("The story of misdemeanor charge")
    settle(page)
    page.get_by_role("button", name="Relies least").press("Enter")
    expect(dialog).to_contain_text("the best model found without misdemeanor charge")
    page.keyboard.press("Escape")
    go(page, "Overview")
    expect(page.get_by_role("heading", level=1)).to_contain_text("What predicts")


def test_the_first_screen_answers_and_leads_to_sets_effects_and_the_papers_charts(page, server):
    visit(page, f"{server}/?sample=compas")
    answer = page.locator(".mamcr-answer").inner_text()
    assert "fewer true cases if 3,471 defendants are flagged" in answer and not set("θε*") & set(answer)

    go(page, "Enough")
    expect(page.get_by_text("Probably enough, but a close call. With 5 columns")).to_be_visible()
    page.get_by_role("button", name="Remove clean record").click()
    expect(page.get_by_text("Not enough. With 4 columns")).to_be_visible()
    press(page, "The smallest set")
    driver.epsilon_slider(page).press("End")
    expect(page.get_by_text("4 of the 6 columns may be enough")).to_be_visible()
    expect(page.get_by_text("do without").first).to_contain_text("misdemeanor charge")
    driver.choose(page, "Columns that we hold anyway", "misdemeanor charge")
    page.keyboard.press("Escape")
    expect(page.get_by_text("do without").first).not_to_contain_text("misdemeanor charge")

    go(page, "Effects")
    expect(page.locator(".js-plotly-plot")).to_have_count(6)
    expect(page.get_by_text("in 100 where aged 18 to 20 is “yes”")).to_be_visible()
    for label, question in (
        ("Agreement heatmaps", "How far do the explainers"),
        ("Coverage check", "Do the ranges hold"),
    ):
        go(page, "Overview")
        press(page, label)
        expect(page.get_by_role("heading", name=question)).to_be_visible()


def test_the_first_screen_needs_no_scrolling_and_its_chart_downloads_with_its_words(page, server):
    page.set_viewport_size({"width": 1280, "height": 800})
    visit(page, server)
    expect(page.get_by_role("heading", level=1)).to_contain_text("What predicts leaving?")
    last = page.get_by_role("button", name="ε-dispersion curves")
    for part in (
        page.get_by_role("rowheader").last,
        last,
        page.get_by_test_id("stSidebar").get_by_test_id("stSlider").first,
        page.get_by_role("button", name="SAGE"),
    ):
        expect(part).to_be_in_viewport(ratio=1)
    assert driver.download(page, "PNG").startswith(b"\x89PNG")
    assert len(Presentation(io.BytesIO(driver.download(page, "Slides"))).slides) == 6
    press(page, "Every column's range")
    with page.expect_download() as started:
        press(page, "SVG")
    assert started.value.suggested_filename == "how-much-do-the-good-models-rely-on-each-feature.svg"
    assert "The typical good model gives contract" in started.value.path().read_text("utf-8")


def test_a_tap_opens_the_end_that_was_tapped(browser, server):
    with browser.new_context(viewport={"width": 800, "height": 1100}, has_touch=True) as context:
        page = context.new_page()
        dialog, names = page.get_by_role("dialog"), ("clean record", "clean juvenile record")
        for address, tap in (
            ("?", lambda row: page.locator("[data-end]").nth(2 * row + 1).tap()),
            ("rashomon_set?tab=ranges&", lambda row: page.touchscreen.tap(*driver.upper_end(page, row))),
        ):
            visit(page, f"{server}/{address}sample=compas")
            for row in (0, 1):
                tap(row)
                expect(dialog).to_contain_text(f"gives {names[row]} ")
                dialog.get_by_role("button", name="Close").tap()
                expect(dialog).to_have_count(0)
                settle(page)


def test_a_topic_opens_to_its_columns_and_can_be_parted_and_renamed_and_the_units_named(page, server):
    visit(page, f"{server}/?sample=diabetes")
    column = page.get_by_role("button", name="HDL", exact=True)
    expect(column).to_be_hidden()
    page.get_by_role("rowheader").get_by_text("triglycerides and HDL").click()
    driver.epsilon_slider(page).press("ArrowRight")
    settle(page)
    expect(column).to_be_visible()

    press(page, "Edit topics")
    page.get_by_role("textbox", name="Its name").fill("*blood* fats")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Remove hdl").click()
    settle(page)
    press(page, "Apply")
    renamed = page.get_by_role("rowheader").filter(has_text="*blood* fats")
    expect(renamed).to_be_visible()
    expect(column).to_be_visible()
    settle(page)
    page.keyboard.press("Escape")
    press(page, "Name the units")
    page.get_by_role("textbox", name="Value of a case").fill("100")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Apply").locator("visible=true").last.click()
    expect(page.get_by_text("a row").first).to_be_visible()
    page.reload()
    expect(renamed).to_be_visible()


def test_each_end_of_the_shortest_range_opens_its_own_model(page, server):
    visit(page, f"{server}/?sample=churn&all_features=on")
    row = page.get_by_role("row").filter(has=page.get_by_role("button", name="gender", exact=True))
    opened = []
    for dot in row.locator(".mamcr-dot").all():
        dot.scroll_into_view_if_needed()
        box = dot.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        opened.append(page.get_by_role("dialog").get_by_text("of its reliance").inner_text())
        page.keyboard.press("Escape")
        settle(page)
    assert "gender 0% of" in opened[0] and "gender 0% of" not in opened[1]
