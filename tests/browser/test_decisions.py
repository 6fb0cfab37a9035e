"""A validator's way through: a column of scores, its groups, and an alternative to take home."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from scipy.special import expit
from support import driver
from support.driver import choose, go, press, settle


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
    expect(page.get_by_text("is in the Rashomon set")).to_be_visible()

    go(page, "Protected attributes")
    choose(page, "Protected columns", "age")
    page.keyboard.press("Escape")
    page.get_by_label("Cut into bands at").fill("30")
    page.keyboard.press("Enter")
    settle(page)
    press(page, "Check these")
    expect(page.get_by_text("Your model decides").first).to_contain_text("up to 30")
    settle(page)
    card = pd.read_csv(io.BytesIO(driver.download(page, "Scorecard"))).to_csv()
    assert "income" in card and "always" in card and ",age," not in card
