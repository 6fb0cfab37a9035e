"""A validator's way through: a column of scores, its groups, and an alternative to take home. And an analyst's."""

import io
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from scipy.special import expit
from support import driver
from support.driver import choose, go, press, settle
from support.planted import with_a_pair


def test_scores_are_placed_and_a_fairer_model_downloads(page, server):
    rng = np.random.default_rng(0)
    age, (income, savings, area) = rng.integers(18, 70, 3000), rng.normal(size=(3, 3000)).round(2)
    area -= 1.5 * (age <= 30)
    logit = 1.5 * income + savings + 0.7 * area
    frame = pd.DataFrame({"age": age, "income": income, "savings": savings, "area": area, "ours": expit(logit)})
    frame["repaid"] = (logit + rng.logistic(size=3000) > 0).astype(int)
    driver.visit(page, server)
    driver.prepare_upload(page, "loans.csv", frame.to_csv(index=False).encode(), "repaid")
    driver.keep_linear_models_only(page)
    driver.set_more(page, {"Good models to sample": 20})
    press(page, "Run the audit")
    settle(page)
    go(page, "Your model")
    choose(page, "Or a column of the table", "ours")
    expect(page.get_by_text(re.compile("Your model is (as good as|better than) our best"))).to_be_visible()

    go(page, "Protected attributes")
    choose(page, "Protected columns", "age")
    page.keyboard.press("Escape")
    page.get_by_label("Cut into bands at").fill("30")
    page.keyboard.press("Enter")
    settle(page)
    press(page, "Check these")
    expect(page.get_by_text("Your model predicts").first).to_contain_text("up to 30")
    settle(page)
    card = pd.read_csv(io.BytesIO(driver.download(page, "Scorecard"))).to_csv()
    assert "income" in card and "always" in card and ",age," not in card
    assert driver.download(page, "Memo").startswith(b"PK")

    go(page, "List and one row")
    page.get_by_text("Decide on the rows of a new file").click()
    driver.upload(page, "new.csv", frame[:200].to_csv(index=False).encode())
    page.get_by_role("textbox", name="Share of these rows").fill("0.1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("A typical list holds 20 of the 200 rows")).to_be_visible()
    settle(page)
    grid = page.get_by_test_id("stDataFrame").last
    grid.scroll_into_view_if_needed()
    grid.hover(position={"x": 60, "y": 50})
    grid.click(position={"x": 60, "y": 52}, delay=100)
    expect(page.get_by_role("heading", name=re.compile(r"predict for row \d+ of new.csv"))).to_be_visible()


def test_a_pair_a_split_a_weak_spot_and_a_shape(page, server):
    driver.visit(page, server)
    driver.prepare_upload(page, "doses.csv", with_a_pair().to_csv(index=False).encode(), "y")
    driver.keep_linear_models_only(page)
    driver.set_more(page, {"Good models to sample": 10})
    press(page, "Run the audit")
    settle(page)
    go(page, "Effects")
    page.get_by_role("radio", name="In pairs").click()
    expect(page.locator(".st-key-pair_1")).to_contain_text("side is “<b>left</b>”")
    go(page, "For whom, and when")
    choose(page, "Split the rows by", "side")
    expect(page.get_by_text("The effect of dose goes one way where side is")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="What is needed in each segment of side?")).to_be_visible()
    page.get_by_role("radio", name="Weak spots").click()
    expect(page.get_by_text("does worse where site is over").first).to_be_visible()
    go(page, "Enough")
    choose(page, "The outcome only falls with", "age")
    expect(page.get_by_text("y only falls with age")).to_be_visible()
