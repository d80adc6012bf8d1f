"""The report, opened in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from bench import surveys

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

AXES = {
    "Separations": "Separation (arcsec)",
    "Separations, logarithmic": "Separation (arcsec)",
    "False pairs against radius": "False pairs (%)",
    "Offsets": "Offset in Dec (arcsec)",
    "Match rate": "Rows matched (%)",
    "Coverage of A": "Rows in a square degree",
    "Coverage of B": "Dec (deg)",
}
CUTS = "Purity and completeness"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


def open_report(browser, path, figures):
    """Checks what every report must be, and returns its text."""
    page, faults = browser.new_page(viewport={"width": 1150, "height": 900}), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    page.goto(path.as_uri())
    assert faults == [] and page.locator("script, img").count() == 0
    assert page.locator("figure h2").all_inner_texts() == figures
    for title, svg in zip(figures, page.locator("figure > svg").all(), strict=True):
        label = svg.locator("text", has_text=AXES.get(title, "Cut in p_any")).first.bounding_box()
        frame = svg.bounding_box()
        assert min(label["width"], label["height"]) >= 10 and label["x"] >= frame["x"] - 1 and label["y"] >= frame["y"] - 1
    page.screenshot(path=path.with_suffix(".png"), full_page=True)
    return page.inner_text("body")


def test_cluster_field(skybeam, tmp_path, shared, browser):
    pair = shared / "catalogs/pairs/ngc188_gaia_2mass"
    skybeam("match", pair / "gaia.fits", pair / "2mass.ecsv", "--find", "best1", "-o", "out.csv", "--report", "r.html")
    text = open_report(browser, tmp_path / "r.html", list(AXES))
    assert "4,163" in text and "A has proper motions" in text and "--find best1" in text


def test_whole_sky(skybeam, tmp_path, browser):
    skybeam("synth", "sky", "--rows1", "5e5", "--rows2", "2e6")
    skybeam("match", "sky/a.parquet", "sky/b.parquet", "--radius", 5, "-o", "out.parquet", "--report", "r.html")
    assert "Suggested radius\n1 arcsec" in open_report(browser, tmp_path / "r.html", list(AXES))


def test_probabilities_get_a_cut(skybeam, tmp_path, browser):
    surveys.survey(tmp_path, 2000)
    flags = surveys.flags(["optical"], priors=True)
    done = skybeam("match", "xray.parquet", "optical.parquet", *flags, "-o", "out.parquet", "--report", "r.html")
    text = open_report(browser, tmp_path / "r.html", [*list(AXES)[:2], CUTS, *list(AXES)[3:]])
    assert "p_any ≥ " + re.search(r"Suggested cut: p_any >= (0\.\d+)", done.stderr)[1] in text


def test_numbers_are_written_as_people_write_them(skybeam, tmp_path, browser):
    (tmp_path / "a.csv").write_text("ra,dec\n" + "".join(f"{10 + i / 5},20\n" for i in range(750)))
    (tmp_path / "b.csv").write_text("ra,dec\n" + "".join(f"{10 + i / 5},20.05\n" for i in range(750)))
    skybeam("match", "a.csv", "b.csv", "--radius", 200, "-o", "out.csv", "--report", "r.html")
    text = open_report(browser, tmp_path / "r.html", list(AXES))
    assert "within 200arcsec" in text and "+180 arcsec" in text
    assert not re.search(r"\de[+-]\d|\d\.00\b|\b1 pairs", text.split("Inputs")[0])


def test_rows_left_out_do_not_count_as_unmatched(skybeam, tmp_path):
    (tmp_path / "a.csv").write_text("ra,dec\n10,20\n11,21\n")
    skybeam("match", "a.csv", "a.csv", "--where1", "ra < 10.5", "-o", "out.csv", "--report", "r.html")
    assert "1 (100.0%)" in (tmp_path / "r.html").read_text()


def test_no_pairs_and_names_that_look_like_html(skybeam, tmp_path, browser):
    name, column = "<img src=x onerror=alert(1)>.csv", "<script>alert(2)</script>"
    (tmp_path / name).write_text(f"{column},dec\n10,20\n11,21\n")
    (tmp_path / "b.csv").write_text("ra,dec\n200,-20\n")
    skybeam("match", name, "b.csv", "--ra1", column, "--dec1", "dec", "--report", "r.html")
    text = open_report(browser, tmp_path / "r.html", list(AXES)[4:])
    assert "No pairs were found" in text and name in text and column in text and "same sky" in text
