import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import driver
from support.driver import choose, download, epsilon_slider, go, prepare_upload, press, settle, visit
from support.planted import oddly_named


def heading(page, text):
    return page.get_by_role("heading", name=text)


def table(page, name):
    with page.expect_download() as started:
        page.locator(f".st-key-download_{name}-csv button").first.click()
    return pd.read_csv(started.value.path())


def test_rows_and_rules_of_an_upload_with_odd_names(page, server):
    frame = oddly_named(rows=300)
    visit(page, server)
    prepare_upload(page, "odd.csv", frame.to_csv(index=False).encode(), "y")
    choose(page, "Metric", "accuracy")  # by which rule lists are good models of this table
    settle(page)
    driver.keep_linear_models_only(page)
    driver.set_more(page, {"Splits": 5})
    press(page, "Run the audit")
    expect(page.get_by_role("heading", level=1)).to_contain_text("odd.csv")
    settle(page)

    go(page, "Rashomon set")
    page.get_by_role("radio", name="Rule lists").click()
    expect(page.get_by_text("This audit has no rule lists.")).to_be_visible()
    press(page, "Run it with rule lists too")
    expect(heading(page, "Which conditions do the rules share?")).to_be_visible()
    epsilon_slider(page).press("End")
    settle(page)
    page.get_by_role("combobox", name="rule list").fill("CORELS")
    page.get_by_role("option").first.click()
    expect(page.get_by_text(re.compile("CORELS (certified|did not certify) this list"))).to_be_visible()
    settle(page)
    rules = table(page, "rules")
    assert rules.conditions.iloc[-1] == "otherwise"
    assert rules.conditions.str.contains("<b>x</b>").any()
    for chart in ("rule_matrix", "rule_graph"):
        expect(page.locator(f".st-key-{chart}")).to_contain_text("<b>x</b>")

    go(page, "List and one row")
    expect(page.get_by_text("Two equally good models typically differ")).to_be_visible()
    listed = table(page, "decisions").query("selected_by == 'some'")
    first, second = listed.sort_values("share", key=lambda share: abs(share - 0.5), kind="stable").row[:2]
    expect(heading(page, f"predict for row {first}?")).to_be_visible()
    settle(page)
    grid, second_row = page.get_by_test_id("stDataFrame").first, {"x": 200, "y": 88}
    grid.hover(position=second_row)
    grid.click(position=second_row, delay=100)
    expect(heading(page, f"predict for row {second}?")).to_be_visible()
    settle(page)
    expect(heading(page, "Which rule decides this row")).to_be_visible()
    expect(page.locator(".st-key-row_attributions")).to_contain_text("<b>x</b> = ")
    values = pd.read_csv(io.BytesIO(download(page, "Download each model's values"))).groupby("model")
    distance = values.prediction.first() - values.background_mean.first()
    assert values.shap.sum().tolist() == pytest.approx(distance.tolist(), abs=1e-5)

    number = page.get_by_role("textbox", name="Its number")
    number.fill("999")
    number.press("Enter")
    expect(page.get_by_text("Row 999 is not among the audit's rows. The nearest is 300.")).to_be_visible()
    settle(page)

    number.fill("7")
    number.press("Enter")
    page.get_by_text("Type a new row").click()
    settle(page)
    page.get_by_role("textbox", name="Value").last.fill("0.25")
    page.keyboard.press("Enter")
    expect(heading(page, "predict for the new row?")).to_be_visible()
    driver.choose(page, "Which columns can a person change", "a*b*c")
    page.keyboard.press("Escape")
    expect(page.get_by_text("This describes the models")).to_be_visible()
    settle(page)
    page.get_by_role("textbox", name="Value").last.fill("250")
    page.keyboard.press("Enter")
    expect(page.get_by_text("in size in this row")).to_be_visible()
    settle(page)
    page.get_by_text("Decide on the rows of a new file").click()
    driver.upload(page, "short.csv", frame.drop(columns="noise").to_csv(index=False).encode())
    expect(page.get_by_text("needs 'noise', which these rows lack")).to_be_visible()
    driver.upload(page, "cents.csv", frame.assign(noise=100 * frame.noise).to_csv(index=False).encode())
    expect(page.get_by_text("No list was made from “cents.csv”")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="'noise' is over")).to_contain_text("of 300 rows")
    page.get_by_text("These cells are right").click()
    expect(page.get_by_text(re.compile("cents.csv: .* of the 300 rows"))).to_be_visible()
    driver.upload(page, "new.csv", frame.drop(columns="y")[:50].to_csv(index=False).encode())
    expect(page.get_by_text("of the 50 rows")).to_be_visible()
    settle(page)
    assert table(page, "new_decisions").share.tolist() == table(page, "decisions").share[:50].tolist()
