import os
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from common.datasets import read_data
from common.records import Label
from facesleuth.report import write_report
from facesleuth.scan import scan
from facesleuth.summary import Summary

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

HOSTILE = os.fsdecode(b"<img src=x onerror=alert(1)>\"',\xe9.jpg")


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda r: r.url.startswith("http") and trouble.append(r.url))
        yield page
        assert trouble == []


@pytest.fixture
def report(page, detector, fresh, tmp_path):
    folder = fresh("photos/real", 3).parent
    shutil.move(fresh("photos/fake") / "1003.jpg", folder / HOSTILE)
    shutil.copy(folder / "real/1000.jpg", folder / "copy.jpg")
    (folder / "zero.jpg").touch()
    scan([folder], detector, html=tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    return page


def test_photos_are_ranked_filtered_and_named_as_text(report):
    cards = report.locator(".card")
    expect(cards).to_have_count(6)
    expect(cards.first).to_contain_text("flagged")
    expect(cards.first).to_contain_text("<img src=x")
    expect(cards.last).to_contain_text("the file is empty")
    for choice, count in {"Flagged": 1, "Not judged": 1, "Near-duplicates": 2}.items():
        report.select_option("#show", choice)
        expect(cards).to_have_count(count)


def test_the_heat_map_comes_on_request(report):
    picture = report.locator("#detail canvas").first
    before = picture.screenshot()
    report.keyboard.press("h")
    assert picture.screenshot() != before
    report.keyboard.press("h")
    assert picture.screenshot() == before


def test_marks_survive_a_reload_and_save_as_a_manifest(report, tmp_path):
    report.on("dialog", lambda dialog: dialog.accept())
    for key in ("f", "r"):
        report.keyboard.press(key)
    report.reload()
    with report.expect_download() as download:
        report.keyboard.press("s")
    download.value.save_as(tmp_path / "elsewhere/marks.csv")
    first, *others = read_data(tmp_path / "elsewhere/marks.csv")
    assert (first.path, first.label) == (str(tmp_path / "photos" / HOSTILE), Label.FAKE)
    assert {record.label for record in others} == {Label.REAL}


def test_ten_thousand_photos_are_drawn_a_page_at_a_time(page, detector, fresh, tmp_path):
    one = replace(detector.scan(fresh("real") / "1000.jpg"), size=None, fingerprint=None)
    results = [replace(one, path=f"{n}.jpg", score=n) for n in range(10_000)]
    write_report(results, Summary(None), detector, tmp_path / "large.html")
    page.goto((tmp_path / "large.html").as_uri())
    page.keyboard.press("PageDown")
    expect(page.locator(".card")).to_have_count(120)
    expect(page.locator(".card").first).to_contain_text("9879.jpg")
