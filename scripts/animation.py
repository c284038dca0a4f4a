"""Record the README's animation in real JupyterLab: ``make screenshot``."""

import tempfile
from io import BytesIO

from PIL import Image

from scripts.screenshot import IMAGE_DIRECTORY, SETUP_CODE
from tests.browser.hosts import launch_chromium, open_jupyter
from tests.browser.views import get_cell, select_metric

VIEWPORT = {"width": 1150, "height": 1300}
FRAME_DURATIONS_MS = [1500, 1800, 1800, 3500]


def main() -> None:
    frames = []
    with (
        tempfile.TemporaryDirectory() as directory,
        launch_chromium() as browser,
        open_jupyter(browser, directory, viewport=VIEWPORT) as lab,
    ):
        lab.run_code(SETUP_CODE)
        view = lab.run_cell("cmw.explore(y, bayes, images=X, pos_label=2)")

        def capture_frame() -> None:
            lab.page.mouse.move(0, 0)
            lab.wait_until_acknowledged()
            view.locator("canvas").wait_for(state="detached")
            frames.append(Image.open(BytesIO(view.screenshot())).convert("RGB"))

        for metric in ("Accuracy", "Precision", "Recall"):
            select_metric(view, metric)
            capture_frame()
        get_cell(view, 2, 8).click()
        view.locator(".cmw-gallery").wait_for()
        capture_frame()

    # The samples make the last frame taller than the others.
    first, *others = (Image.new("RGB", frames[-1].size, "white") for _ in frames)
    for canvas, frame in zip([first, *others], frames, strict=True):
        canvas.paste(frame)
    path = IMAGE_DIRECTORY / "widget.gif"
    first.save(path, save_all=True, append_images=others, duration=FRAME_DURATIONS_MS, loop=0)


if __name__ == "__main__":
    main()
