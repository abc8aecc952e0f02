"""The pages in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from hedgerow.report.pages import model_fragment, write_model_page, write_run_page
from tests.report import cases

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.mark.parametrize("job", ["combine", "rules"])
def test_a_page_loads_alone_and_shows_names_as_text(job, browser, tmp_path):
    path = tmp_path / "page.html"
    if job == "combine":
        write_run_page(path, cases.run_of("odd names"))
    else:
        write_model_page(path, cases.classifier_of("odd names").model_)
    page, problems, requests = browser.new_page(), [], set()
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.add(request.url))
    for width in (1200, 360):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        assert cases.SCRIPT in page.inner_text("body")
        assert page.evaluate("document.scripts.length") == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        # Each image is drawn, and at about its own size, so that its text is legible.
        scales = page.locator("img:visible").evaluate_all("all => all.map(i => i.width / i.naturalWidth)")
        assert scales
        assert all(0.9 < scale < 1.2 for scale in scales)
    assert problems == []
    assert {url for url in requests if not url.startswith("data:")} == {path.as_uri()}


def test_notebook_views_style_nothing_else(browser, tmp_path):
    others = '<div id="other"><h1>a</h1><p class="quiet bar">b</p><table><tr><th>c<td>d</table></div>'
    views = cases.run_of("odd names")._repr_html_() + model_fragment(cases.classifier_of("odd names").model_)
    page, styles = browser.new_page(), []
    for html in (others, others + views):
        (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{html}', encoding="utf-8")
        page.goto((tmp_path / "notebook.html").as_uri())
        styles.append(
            page.evaluate("""[...document.querySelectorAll("#other *")].map(one => getComputedStyle(one))
                .map(style => [...style].map(name => style.getPropertyValue(name)))""")
        )
    assert styles[0] == styles[1]
    assert page.inner_text("body").count(cases.SCRIPT) >= 2
    assert page.evaluate("document.scripts.length") == 0
