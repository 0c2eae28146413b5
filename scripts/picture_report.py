"""Makes docs/report.png, the first screen of the demo's report. It needs the test extra."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH = 1100


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        subprocess.run([sys.executable, "-m", "dask_seqclust", "demo", "-o", folder], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(Path(folder, "sessions", "report.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        table = page.locator("#clusters").bounding_box()
        top = {"x": 0, "y": 0, "width": WIDTH, "height": table["y"] + table["height"] + 2}
        page.screenshot(path=PICTURE, full_page=True, clip=top)


if __name__ == "__main__":
    main()
