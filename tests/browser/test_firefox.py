"""The main workflow in Firefox, in JupyterLab, through accessible roles and names alone.

Playwright cannot drive a stock Firefox, so these tests use Selenium.
"""

import secrets
import shutil

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.hosts import start_server, write_notebook

pytestmark = pytest.mark.firefox

# Each label shows a trait's value in Python, which verifies the round trip through the kernel.
MATRIX_CELL = """
import ipywidgets, cmwidget as cmw
matrix = cmw.ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "dog"], pos_label="cat")
widget = matrix.widget()
def create_label(widget, trait):
    label = ipywidgets.Label()
    ipywidgets.dlink((widget, trait), (label, "value"), lambda value: f"{trait}={value}")
    return label
ipywidgets.VBox([widget, create_label(widget, "metric"), create_label(widget, "selected")])
"""
THRESHOLD_CELL = """
sweep = cmw.ThresholdSweep([0, 0, 0, 1, 1, 1, 1], [0.1, 0.2, 0.6, 0.3, 0.7, 0.8, 0.9])
threshold_widget = sweep.widget("recall", threshold=0.5)
ipywidgets.VBox([threshold_widget, create_label(threshold_widget, "threshold")])
"""
KERNEL_STATUS = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"


def wait_until(driver, condition, description, timeout=20):
    wait = WebDriverWait(driver, timeout, 0.05, [StaleElementReferenceException])
    return wait.until(lambda _: condition(), f"Timed out waiting for {description}.")


def find_by_role(widget, role, name_prefix=""):
    """Return the first element with the role and name that Firefox's accessibility tree has."""

    def find_match():
        for element in widget.find_elements(By.CSS_SELECTOR, f"[role={role}], input, output"):
            if element.aria_role == role and element.accessible_name.startswith(name_prefix):
                return element

    return wait_until(widget.parent, find_match, f"a {role} named {name_prefix!r}")


def click_element(element):
    element.parent.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    ActionChains(element.parent, duration=0).click(element).perform()


def wait_for_status(widget, expected):
    def has_text():
        statuses = widget.find_elements(By.CSS_SELECTOR, "[role=status]")
        return any(expected in status.text for status in statuses)

    wait_until(widget.parent, has_text, f"the status to contain {expected!r}")


def wait_for_trait(driver, expected):
    def has_label():
        labels = driver.find_elements(By.CLASS_NAME, "widget-label")
        return expected in [label.get_property("textContent") for label in labels]

    wait_until(driver, has_label, f"Python to report {expected}")


def get_highlighted_cells(widget):
    grid = find_by_role(widget, "grid")
    names = [x.accessible_name for x in grid.find_elements(By.CSS_SELECTOR, "[role=gridcell]")]
    return {
        part: {divmod(index, 2) for index, name in enumerate(names) if part in name}
        for part in ("numerator", "denominator")
    }


@pytest.fixture(scope="module")
def driver():
    firefox_path = shutil.which("firefox-esr") or shutil.which("firefox")
    geckodriver_path = shutil.which("geckodriver")
    if firefox_path is None:
        pytest.fail("Firefox is not on PATH. Install it: apt install firefox-esr", pytrace=False)
    if geckodriver_path is None:
        pytest.fail(
            "geckodriver is not on PATH. Install it with `micromamba create -p DIRECTORY "
            "-c conda-forge geckodriver`, and add DIRECTORY/bin to PATH.",
            pytrace=False,
        )
    options = FirefoxOptions()
    options.binary_location = firefox_path
    options.add_argument("-headless")
    with pytest.MonkeyPatch.context() as monkeypatch:
        # Selenium Manager, which downloads drivers and reports usage, runs only if a path is
        # missing. These variables disable both behaviors in any case.
        monkeypatch.setenv("SE_OFFLINE", "true")
        monkeypatch.setenv("SE_AVOID_STATS", "true")
        monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
        with Firefox(options, FirefoxService(geckodriver_path)) as firefox:
            firefox.set_window_size(1366, 720)
            yield firefox


@pytest.fixture(scope="module")
def widgets(driver, tmp_path_factory):
    """The root elements of the matrix widget and the threshold widget."""
    directory, token = tmp_path_factory.mktemp("firefox"), secrets.token_hex(16)
    write_notebook(directory / "main.ipynb", MATRIX_CELL, THRESHOLD_CELL)
    command = [
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
        "--LabApp.extension_manager=readonly",
        f"--IdentityProvider.token={token}",
    ]

    def is_ready():
        is_idle = driver.execute_script(f"return {KERNEL_STATUS}") == "idle"
        return is_idle and not driver.find_elements(By.ID, "jupyterlab-splash")

    def find_widgets():
        roots = driver.find_elements(By.CSS_SELECTOR, ".cmw:has([role=gridcell])")
        return roots if len(roots) == 2 else None

    with start_server(directory, command) as url:
        driver.get(f"{url}/lab/tree/main.ipynb?token={token}")
        wait_until(driver, is_ready, "the kernel", timeout=120)
        driver.execute_script("window.jupyterapp.commands.execute('notebook:run-all-cells')")
        yield wait_until(driver, find_widgets, "both widgets", timeout=120)


@pytest.mark.parametrize(
    ("metric", "value", "numerator", "denominator"),
    [
        ("Precision", 11 / 13, {(0, 0)}, {(0, 0), (1, 0)}),
        ("Specificity", 9 / 11, {(1, 1)}, {(1, 0), (1, 1)}),
    ],
)
def test_choosing_a_metric_highlights_its_cells(widgets, metric, value, numerator, denominator):
    widget, _ = widgets
    click_element(find_by_role(widget, "radio", metric))
    wait_for_status(widget, f"{value:.3f}")
    assert get_highlighted_cells(widget) == {"numerator": numerator, "denominator": denominator}
    wait_for_trait(widget.parent, f"metric={metric.lower()}")


def test_mouse_and_keyboard_select_cells(driver, widgets):
    widget, _ = widgets
    click_element(find_by_role(widget, "gridcell", "actual cat, predicted dog,"))
    wait_for_trait(driver, "selected=[('cat', 'dog')]")
    ActionChains(driver).send_keys(Keys.ARROW_DOWN, Keys.ARROW_LEFT, Keys.ENTER).perform()
    wait_for_trait(driver, "selected=[('dog', 'cat')]")
    assert driver.switch_to.active_element.accessible_name.startswith("actual dog, predicted cat,")


def test_the_threshold_controls_update_the_matrix(driver, widgets):
    _, widget = widgets
    wait_for_status(widget, "0.750")
    field = find_by_role(widget, "spinbutton", "Threshold value")
    click_element(field)
    field.send_keys(Keys.CONTROL, "a")
    field.send_keys("0.85", Keys.ENTER)
    wait_for_status(widget, "0.250")
    wait_for_trait(driver, "threshold=0.85")
    assert find_by_role(widget, "gridcell", "actual 1, predicted 0, 3").is_displayed()
    find_by_role(widget, "slider", "Threshold").send_keys(Keys.HOME)
    wait_for_status(widget, "1.000")
