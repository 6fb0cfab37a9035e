"""People's own tables: from a messy file to a result that is theirs alone."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import driver, planted
from support.driver import go, press, settle, visit, whisker_ends

import mamcr_core
from mamcr_core.dashboard.server.identity import COOKIE
from mamcr_core.findings.topics import topics_of
from mamcr_core.run.execution.cache import folder_of, visitor_scope


def ends_of(audit):
    columns = (each for topic in topics_of(audit.findings) for each in topic.columns)
    return pytest.approx([end for each in columns for end in (each.lower, each.upper)], abs=1e-6)


def cache_of(page, server_cache):
    (cookie,) = (cookie["value"] for cookie in page.context.cookies() if cookie["name"] == COOKIE)
    return server_cache / folder_of(visitor_scope(cookie)).name


def test_a_messy_file_gives_the_clean_result_which_survives_a_reload_and_a_restart(page, server, tmp_path):
    frame = planted.mixed().round(3).rename(columns={"size": "größe"})
    text = frame.to_csv(index=False, sep=";", decimal=",", na_rep="n/a", lineterminator="\r\n")
    clean = mamcr_core.audit(frame, "y", jobs=1)
    visit(page, server)
    driver.run_upload(page, "messy.csv", f"Export of Monday\r\n\r\n{text}".encode("cp1252"), "y")
    assert whisker_ends(page) == ends_of(clean)

    go(page, "Explainers")
    driver.epsilon_slider(page).press("End")
    page.wait_for_url("**epsilon=0.1*")
    page.reload()
    settle(page)
    go(page, "Overview")
    assert whisker_ends(page) == ends_of(clean.at(0.1))

    saved = tmp_path / "monday.mamcr"
    saved.write_bytes(driver.download(page, "Save audit"))
    assert mamcr_core.load(saved).problem is None
    with driver.serving(tmp_path / "empty_cache", str(saved)) as restarted:
        visit(page, restarted)
        assert whisker_ends(page) == ends_of(clean.at(0.1))
        go(page, "Save and compare")
        driver.upload(page, "again.mamcr", saved.read_bytes())
        expect(page.get_by_text("They have the same data and settings.")).to_be_visible()
        go(page, "Overview")
        expect(page.get_by_role("heading", level=1)).to_contain_text("What predicts y")
        driver.epsilon_slider(page).press("Home")
        expect(page.get_by_text("Needed: surely over 0%").first).to_be_visible()
        settle(page)
        assert whisker_ends(page) == ends_of(clean.at(0))
    assert not (tmp_path / "empty_cache").exists()  # nothing was computed


def test_two_people_share_nothing_and_cancel_and_forget_alone(page, stranger, server, server_cache):
    for seed, (person, name) in enumerate([(page, "ours.csv"), (stranger, "theirs.csv")]):
        wide = planted.wide(seed)
        visit(person, server)
        driver.prepare_upload(person, name, wide.round(3).to_csv(index=False).encode(), "y")
        driver.keep_linear_models_only(person)
        driver.set_more(person, {"Good models to sample": 5000, "Splits": 1})  # long enough to be interrupted
    for person in (page, stranger):
        press(person, "Run the audit")
    expect(page.get_by_text("sampling good models")).to_be_visible()

    press(page, "Cancel")
    expect(page.get_by_text("The run was cancelled.")).to_be_visible()
    progress = stranger.get_by_role("progressbar").last
    expect(progress).not_to_have_attribute("aria-valuenow", progress.get_attribute("aria-valuenow"))
    expect(stranger.get_by_text("Auditing “theirs.csv”")).to_be_visible()
    press(page, "Back to the earlier audit")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Telephone customers")

    their_link = stranger.url
    assert "theirs" not in their_link
    visit(page, their_link)
    expect(page.get_by_text("That audit is not here.")).to_be_visible()
    go(page, "Data")
    assert "theirs" not in page.content()

    ours, theirs = cache_of(page, server_cache), cache_of(stranger, server_cache)
    stranger.get_by_role("link", name="Audit your own table").click()
    expect(stranger.get_by_text("The audit is still running")).to_have_count(0)  # or the page would still shift
    expect(stranger.get_by_role("button", name="Run the audit")).to_be_visible()
    assert ours.exists() and theirs.exists()
    press(stranger, "Forget my data")
    assert theirs.exists()  # it asks first
    press(stranger, "Yes, forget it all")
    expect(stranger.get_by_text("are gone")).to_be_visible()
    visit(stranger, their_link)
    expect(stranger.get_by_text("That audit is not here.")).to_be_visible()
    go(stranger, "Data")
    assert "theirs" not in stranger.content()
    assert ours.exists() and not theirs.exists()
    page.reload()
    driver.choose(page, "Table", "Upload: ours.csv")
    expect(page.get_by_text("2,000 rows and 45 columns.")).to_be_visible()


def test_names_stay_as_typed(page, server):
    visit(page, server)
    driver.prepare_upload(page, "first.csv", planted.planted(200).to_csv(index=False).encode(), "y")  # then replaced
    driver.run_upload(page, "*odd*.csv", planted.oddly_named().to_csv(index=False).encode(), "y")
    press(page, "Every column's range")
    ranges = pd.read_csv(io.BytesIO(driver.download(page, "Download as CSV")))
    assert set(ranges.feature) == {"<b>x</b>", "a*b*c", "'=1+1", "noise"}

    go(page, "Protected attributes")
    driver.choose(page, "Protected columns", "=1+1")
    page.keyboard.press("Escape")
    press(page, "Check these")
    expect(page.get_by_text("Which columns stand in for each group?")).to_be_visible()
    settle(page)

    main = page.get_by_test_id("stMain")
    without_every_name = (
        "Your model",
        "Enough",
        "For whom, and when",
        "Protected attributes",
        "Rashomon set",
        "Save and compare",
    )
    for title in driver.PAGES:
        go(page, title)
        for name in () if title in without_every_name else planted.ODD_NAMES:
            expect(main).to_contain_text(name)
        assert "abc" not in main.text_content()
        expect(main.locator("b:text-is('x'), tspan:text-is('x')")).to_have_count(0)

    go(page, "Rashomon set")
    page.get_by_role("radio", name="Good models").click()
    settle(page)
    main.get_by_test_id("stDataFrame").hover()
    expect(main.get_by_test_id("stElementToolbar").get_by_role("button", name="Search")).to_be_visible()
    expect(main.get_by_test_id("stElementToolbar").get_by_role("button", name="Download as CSV")).to_have_count(0)
    with page.expect_download() as image:
        press(page, "PNG")
    assert image.value.path().read_bytes().startswith(b"\x89PNG")
