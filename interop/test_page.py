"""The service's page, in a real browser."""

import subprocess

import pytest
from astropy.table import Table
from playwright.sync_api import expect
from serving import serving
from test_report import browser, pytestmark  # noqa: F401

TOKEN = "a-token-of-some-length"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def files(shared):
    pair = shared / "catalogs/pairs/ngc188_gaia_2mass"
    return pair / "gaia.fits", pair / "2mass.ecsv", shared / "catalogs/pairs/fermi_allsky/3fgl.fit.gz"


@pytest.fixture(scope="module")
def url(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "token").write_text(TOKEN + "\r\n")
    with serving(folder, *files, "--token-file", folder / "token", "--max-radius", "1arcmin") as address:
        yield address


@pytest.fixture(params=[1280, 375], ids=["wide", "narrow"])
def page(request, browser, url, tmp_path):  # noqa: F811
    context = browser.new_context(
        viewport={"width": request.param, "height": 800}, http_credentials={"username": "", "password": TOKEN}
    )
    page, faults = context.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.removeprefix("blob:").startswith(url) or faults.append(request.url))
    page.goto(url)
    expect(page.locator("#legend")).to_contain_text("rows in a square degree")
    yield page
    page.screenshot(path=tmp_path / "page.png", full_page=True)
    assert faults == [] and page.evaluate("document.documentElement.scrollWidth") <= request.param
    context.close()


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    return download.value.path().read_text()


def test_a_cone_by_keyboard_and_by_a_click(page, skybeam, files, tmp_path):
    expect(page.locator("#columns-title")).to_contain_text("4,876 rows")
    page.locator("#cone [name=RA]").focus()
    for text in ("00:48:24", "95", "3"):
        page.keyboard.press("Control+A")
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#cone [name=DEC] + .error")).to_contain_text("from -90 to 90")
    page.keyboard.press("Control+A")
    page.keyboard.type("85.25\n")
    want = skybeam("cone", files[0], 12.1, 85.25, "3arcmin").stdout.splitlines()
    expect(page.locator("#result-title")).to_contain_text(f"{len(want) - 1} rows")
    rows = downloaded(page).splitlines()
    assert sorted(row.split(",")[0] for row in rows) == sorted(row.split(",")[0] for row in want)
    assert page.locator("#rows td").first.inner_text() == rows[1].split(",")[0]

    page.locator("#catalogue").select_option("3fgl")
    expect(page.locator("#columns-title")).to_contain_text("3,034 rows")
    page.locator("#cone [name=SR]").fill("300")
    box = page.locator("#map").bounding_box()
    page.locator("#map").click(position={"x": box["width"] / 4, "y": box["height"] * 2 / 3})
    expect(page.locator("#rows th").nth(0)).not_to_have_text("source_id")
    assert float(page.locator("#cone [name=RA]").input_value()) == pytest.approx(270, abs=1.5)
    assert float(page.locator("#cone [name=DEC]").input_value()) == pytest.approx(-30, abs=1.5)


def test_an_upload_and_the_calls_that_it_shows(page, skybeam, files, tmp_path, monkeypatch):
    two_mass, name = Table.read(files[1])[:500], "it's $mine, <b>.csv"
    Table({"<i>note</i>": ["<img src=x>"] * 500, "p": two_mass["RAJ2000"], "q": two_mass["DEJ2000"]}).write(tmp_path / name)
    dropped = page.evaluate_handle(
        "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d; }",
        [name, (tmp_path / name).read_text()],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#detected")).to_contain_text("500 rows")
    expect(page.locator("[name=colRA1] + .error")).to_be_visible()
    page.locator("[name=colRA1]").select_option("p")
    page.locator("[name=colDec1]").select_option("q")
    page.locator("#upload [name=distMaxArcsec]").fill("two")
    page.locator("#upload button").click()
    expect(page.locator("#upload [name=distMaxArcsec] + .error")).to_contain_text("not an angle")
    page.locator("#upload [name=distMaxArcsec]").fill("2")
    page.locator("#upload button").click()
    want = Table.read(
        skybeam("match", name, files[0], "--ra1", "p", "--dec1", "q", "--radius", 2, "--find", "best1").stdout, format="csv"
    )
    expect(page.locator("#summary")).to_contain_text(f"{len(want)} pairs")
    expect(page.frame_locator("#report").locator("figure > svg").first).to_be_visible()
    assert (
        page.locator("#rows th").nth(1).inner_text() == "<i>note</i>"
        and page.locator("#rows td").nth(1).inner_text() == "<img src=x>"
    )
    text = downloaded(page)
    assert list(Table.read(text, format="csv")["source_id"]) == list(want["source_id"])

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOKEN", TOKEN)
    subprocess.run(["sh", "-c", page.locator("#curl").inner_text()], check=True, capture_output=True)
    assert (tmp_path / "result.csv").read_text() == text
    names = {"token": TOKEN}
    exec(page.locator("#python").inner_text(), names)
    assert list(names["table"]["source_id"]) == list(want["source_id"])


def test_two_catalogues_at_once_and_as_a_job(page, skybeam, files):
    page.get_by_label("Match my table").check()
    page.locator("[name=cat1]").set_input_files(files[1])
    expect(page.locator("[name=colRA1]")).to_have_value("RAJ2000")

    page.get_by_label("Match two catalogues").check()
    for name, value in {"coneRA": "12.1", "coneDec": "85.25", "coneRadiusDeg": "0.1"}.items():
        page.locator(f"[name={name}]").fill(value)
    page.locator("#region button").click()
    flags = ["--cone", "12.1,85.25,0.1deg", "--find", "best1"]
    expect(page.locator("#result-title")).to_contain_text(
        f"{skybeam('match', *files[:2], *flags).stdout.count(chr(10)) - 1} rows"
    )

    page.locator("#region [name=distMaxArcsec]").fill("90")
    page.locator("#region button").click()
    expect(page.locator("#region [name=distMaxArcsec] + .error")).to_contain_text("which is the limit")
    page.get_by_role("button", name="Run it as a job").click()
    expect(page.locator("#result-title")).to_contain_text("the job's result")
    assert downloaded(page) == skybeam("match", *files[:2], *flags, "--radius", 90).stdout
