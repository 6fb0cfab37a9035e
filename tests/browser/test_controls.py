"""A setting changes only by the user's act, and an edit belongs to its own table. The runs here are real and slow."""

import random
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect
from support import driver, planted
from support.driver import choose, epsilon_slider, go, press, settle, visit

import mamcr_core
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS, EXPLAINERS

PICKER = "Sample or audit"
ALL_ROOMY = """() => {
    const layouts = [...document.querySelectorAll('.js-plotly-plot')].map(plot => plot._fullLayout);
    return layouts.length && layouts.every(each => each?._size?.w >= each?.width / 2 && each.width <= innerWidth);
}"""


def link(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def csv(frame, **options):
    return frame.round(3).to_csv(index=False, **options).encode()


def start_upload(page, name, frame, models=40):
    driver.prepare_upload(page, name, csv(frame), "y")
    driver.keep_linear_models_only(page)
    driver.set_more(page, {"Good models to sample": models, "Splits": 1})
    press(page, "Run the audit")


def box(page, label):
    return page.get_by_role("combobox", name=re.compile(re.escape(label)))


def assert_it_stays(page, message):
    expect(page.get_by_text(message)).to_be_visible()
    settle(page)
    page.wait_for_timeout(1000)
    assert page.get_by_text(message).is_visible()


class Walk:
    """Does things at random, and remembers what was last chosen."""

    def __init__(self, page, seed):
        self.page, self.rng, self.uploads = page, random.Random(seed), 0
        self.epsilon, self.materiality, self.explainers = 5.0, 5, set(DEFAULT_EXPLAINERS)

    def slide(self):
        step = self.rng.choice([step for step in (-0.5, 0.5) if 2 <= self.epsilon + step <= 10])
        epsilon_slider(self.page).press("ArrowRight" if step > 0 else "ArrowLeft")
        self.epsilon += step

    def tick(self):
        name = self.rng.choice(DEFAULT_EXPLAINERS[1:])
        self.page.get_by_test_id("stSidebar").get_by_role("button", name=EXPLAINERS[name].label).click()
        self.explainers ^= {name}

    def look_at_fine_tuning(self):
        press(self.page, "Fine tuning")
        expect(self.page.get_by_role("spinbutton", name="Relied on")).to_have_value(str(self.materiality))
        expect(self.page.get_by_role("spinbutton", name="RBO")).to_have_value("0.90")
        self.page.keyboard.press("Escape")

    def fine_tune(self):
        press(self.page, "Fine tuning")
        self.materiality = self.rng.choice([3, 5, 8])
        self.page.get_by_role("spinbutton", name="Relied on").fill(str(self.materiality))
        self.page.keyboard.press("Enter")
        settle(self.page)
        self.page.mouse.click(1270, 300)

    def turn_page(self):
        go(self.page, self.rng.choice([title for title in driver.PAGES if title != "List and one row"]))

    def tick_and_untick_another(self):
        """The audit then has more explainers than the others."""
        for _ in range(2):
            self.page.get_by_test_id("stSidebar").get_by_role("button", name="MDI").click()
            settle(self.page)

    def tick_another_and_turn_away(self):
        choose(self.page, PICKER, "Diabetes progression")
        settle(self.page)
        for name in ["lofo"] * ("lofo" in self.explainers) + ["lime"]:
            self.page.get_by_test_id("stSidebar").get_by_role("button", name=EXPLAINERS[name].label).click()
            self.explainers ^= {name}
            settle(self.page)
        choose(self.page, PICKER, "COMPAS")
        self.check()
        self.page.get_by_test_id("stSidebar").get_by_role("button", name="LIME").click()
        self.explainers.remove("lime")

    def filter_models(self):
        go(self.page, "Rashomon set")
        within = self.page.get_by_role("textbox", name="Within")
        within.fill(typed := str(self.rng.choice([1, 1.5])))
        within.press("Enter")
        self.page.wait_for_url(f"**within={typed}*")
        self.reload()
        expect(within).to_have_value(typed)

    def pick_sample(self):
        choose(self.page, PICKER, self.rng.choice(["COMPAS", "Diabetes progression"]))

    def upload_and_run(self):
        self.uploads += 1
        start_upload(self.page, f"table {self.uploads}.csv", planted.planted(1500, self.uploads), models=150)

    def reload(self):
        self.page.reload()

    def check(self, result=False):
        settle(self.page)
        sidebar, query = self.page.get_by_test_id("stSidebar"), link(self.page)
        assert f"At most {self.epsilon:g}% of" in sidebar.inner_text()
        assert float(epsilon_slider(self.page).input_value()) == self.epsilon
        ticked = sidebar.locator("button[aria-pressed=true], button[aria-checked=true]").all_inner_texts()
        assert set(ticked) == {EXPLAINERS[name].label for name in self.explainers}
        wanted = (self.epsilon / 100, self.materiality / 100, 0.9)
        defaults = {"epsilon": 0.05, "materiality": 0.05, "rbo_p": 0.9}
        assert [float(query.get(name, usual)) for name, usual in defaults.items()] == pytest.approx(wanted)
        assert set(query.get("explainers", ",".join(DEFAULT_EXPLAINERS)).split(",")) == self.explainers
        seen = mamcr_core.load(driver.download(self.page, "Save audit")).findings
        assert (seen.epsilon, seen.lens.materiality, seen.lens.rbo_p) == pytest.approx(wanted)
        assert set(seen.explainers) == self.explainers


def test_a_random_walk_keeps_the_settings_last_chosen(page, server):
    visit(page, server)
    walk = Walk(page, seed=3)
    steps = [walk.slide, walk.tick, walk.look_at_fine_tuning, walk.turn_page, walk.pick_sample, walk.reload] * 2
    steps += [walk.fine_tune, walk.upload_and_run, walk.slide, walk.tick_and_untick_another, walk.filter_models]
    steps += [walk.tick_another_and_turn_away]
    for step in walk.rng.sample(steps, len(steps)):
        step()
        walk.check()


def test_a_sample_that_has_to_run_first_and_fine_tuning_change_nothing(page, server):
    visit(page, f"{server}/?sample=heart&settings=%7B%22seed%22%3A5%2C%22splits%22%3A2%7D")
    walk = Walk(page, seed=0)
    for step in (lambda: go(page, "Stability"), walk.slide, walk.look_at_fine_tuning, walk.slide):
        step()
        walk.check()


def test_during_a_run_one_can_upload_turn_away_and_forget(page, server):
    visit(page, server)
    start_upload(page, "slow.csv", planted.wide(), models=5000)
    expect(page.get_by_text("Auditing “slow.csv”")).to_be_visible()
    choose(page, PICKER, "COMPAS")
    expect(page.get_by_role("heading", level=1)).to_contain_text("COMPAS")
    expect(page.get_by_text("Auditing “slow.csv”")).to_have_count(
        1
    )  # the last page's banner stays until the redraw ends
    page.get_by_role("link", name="Audit your own table").click()
    driver.upload(page, "next.csv", csv(planted.planted(321)))
    expect(page.get_by_text("321 rows and 5 columns.")).to_be_visible()
    page.wait_for_timeout(1500)  # several redraws of the progress bar
    expect(page.get_by_text("321 rows and 5 columns.")).to_be_visible()
    press(page, "Forget my data")
    press(page, "Yes, forget it all")
    expect(page.get_by_text("7,043 rows and")).to_be_visible()
    settle(page)
    assert not re.search("slow.csv|next.csv|not here", page.inner_text("body"))


def test_each_audit_and_each_tab_keeps_its_own_table_and_edits(page, server):
    visit(page, server)
    start_upload(page, "first.csv", planted.mixed())
    settle(page)
    go(page, "Data")
    choose(page, "Target", "colour")
    settle(page)
    page.get_by_text("Read it another way").click()
    for separator, columns in (("Semicolon", "1 columns"), ("Comma", "5 columns")):
        choose(page, "Separator", separator)
        expect(page.get_by_text(f"400 rows and {columns}")).to_be_visible()
        settle(page)
    expect(box(page, "Target")).to_have_value("colour")
    press(page, "Run the audit")
    expect(page.get_by_role("heading", level=1)).to_contain_text("first.csv (Separator: ,; Target: colour)")
    settle(page)
    choose(page, PICKER, "first.csv")
    settle(page)
    go(page, "Data")
    expect(box(page, "Target")).to_have_value("y")

    newer = page.context.new_page()
    visit(newer, page.url)
    driver.prepare_upload(newer, "second.csv", csv(planted.planted(300)), "y")
    driver.set_role(page, row=0, role="left out")
    expect(page.get_by_text("using 3 features and 400 rows")).to_be_visible()
    newer.reload()
    expect(newer.get_by_text("using 4 features and 300 rows")).to_be_visible()
    choose(newer, "Table", "Upload: first.csv")
    expect(newer.get_by_text("using 3 features and 400 rows")).to_be_visible()


def test_back_and_a_copied_link_restore_what_was_seen(page, server, stranger):
    visit(page, server)
    go(page, "Explainers")
    page.get_by_role("radio", name="Agreement").click()
    settle(page)
    epsilon_slider(page).press("End")
    page.wait_for_url("**epsilon=0.1*")
    visit(stranger, page.url)
    expect(stranger.get_by_role("heading", name="How often does each explainer")).to_be_visible()
    for seen in ("At most 5% of", "How does each explainer rank", "What predicts"):
        page.go_back()
        expect(page.get_by_text(seen).first).to_be_visible()
        settle(page)
    visit(page, f"{server}/?sample=compas&epsilon=0.5&explainers=lime")
    expect(page.get_by_text("in place of 50%. This audit has not computed LIME.")).to_be_visible()


def test_one_save_holds_the_rows_only_when_asked_and_forgetting_leaves_nothing_to_fetch(page, server, stranger):
    visit(page, server)
    start_upload(page, "staff 2026.csv", planted.mixed("regression"))
    settle(page)
    page.locator("[data-end]").nth(1).click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"linear model \S+ has R² .* the best model"))
    page.keyboard.press("Escape")
    assert mamcr_core.load(driver.download(page, "Save audit")).problem is None
    page.get_by_text("Include the table's rows").click()
    settle(page)
    with page.expect_download() as started:
        press(page, "Save audit")
    saved = started.value
    assert saved.suggested_filename == "staff-2026.mamcr" and mamcr_core.load(saved.path()).problem
    assert [person.request.get(saved.url).status for person in (page, stranger)] == [200, 404]

    visit(stranger, page.url)
    stranger.reload()
    assert_it_stays(stranger, "That audit is not here")
    assert not stranger.get_by_text("What predicts").count()
    press(stranger, "Show that audit")
    expect(stranger.get_by_text("What predicts")).to_be_visible()

    second = page.context.new_page()
    visit(second, f"{server}/data")
    press(second, "Forget my data")
    press(second, "Yes, forget it all")
    expect(second.get_by_text("are gone")).to_be_visible()
    assert page.request.get(saved.url).status == 404
    press(page, "Save audit")
    assert_it_stays(page, "That audit is not here")
    assert page.request.get(saved.url).status == 404


def test_every_plot_keeps_most_of_a_narrow_page(page, server):
    for address in driver.CHARTED:
        page.set_viewport_size({"width": 390, "height": 800})
        visit(page, f"{server}/{address}")
        page.wait_for_function(ALL_ROOMY)  # a page is first drawn before its width is known
        page.set_viewport_size({"width": 800, "height": 800})
        settle(page)
        page.wait_for_function(ALL_ROOMY)
