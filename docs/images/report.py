"""Draws report.png: the top of the demo's failing report, and below it a case. Needs the dev extra and Chromium.

python docs/images/report.py [REPORT.html PICTURE.png]
"""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from comment import OFFLINE, SCALE
from PIL import Image
from playwright.sync_api import Page, sync_playwright

WIDTH = 1060
MARGIN = 20
CASE = "sensor-count"
# Lays the case out in the page, right under the metrics, and cuts it short after the first passage of each side.
SHOW_CASE = """() => {
  const dialog = document.querySelector("dialog");
  const copy = dialog.cloneNode(true);
  copy.style.cssText = "position: static; width: auto; height: auto; margin-top: 20px; box-shadow: none";
  const cut = ".trials, .contexts li + li, .comparison section:nth-child(n + 3)";
  copy.querySelectorAll(cut).forEach(one => one.remove());
  const link = copy.querySelector(".steps dd:last-child code");
  link.textContent = link.textContent.split("/").pop(); // without this machine's folders
  dialog.remove();
  const metrics = document.querySelector("#metrics");
  while (metrics.nextElementSibling) metrics.nextElementSibling.remove();
  metrics.after(copy);
  document.documentElement.style.overflow = "visible";
}"""


def photograph(page: Page, report: Path) -> bytes:
    page.goto(f"{report.resolve().as_uri()}#case={CASE}")
    page.evaluate(SHOW_CASE)
    bottom = page.locator("dialog").evaluate("dialog => dialog.getBoundingClientRect().bottom + scrollY")
    return page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + MARGIN})


def draw(report: Path, picture: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        shot = photograph(browser.new_page(viewport={"width": WIDTH, "height": 600}, device_scale_factor=SCALE), report)
        browser.close()
    image = Image.open(io.BytesIO(shot)).convert("RGB")
    # Without the k-means step the pale grey of the page takes a tint.
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(picture, optimize=True)


def draw_demo(picture: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([Path(sys.executable).with_name("ragate"), "demo", "--keep", folder], check=True)
        draw(Path(folder, ".ragate/out/report.html"), picture)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        draw(Path(sys.argv[1]), Path(sys.argv[2]))
    else:
        draw_demo(Path(__file__).with_suffix(".png"))
