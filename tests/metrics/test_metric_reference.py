"""The reference page is generated, so it must match the definitions."""

from scripts.metric_reference import PAGE_PATH, build_page


def test_reference_page_is_current():
    assert PAGE_PATH.read_text(encoding="utf-8") == build_page(), (
        "Run: python scripts/metric_reference.py"
    )
