from math import isqrt


def paint_cells(view, numerator, denominator):
    """Answer a paint question with two lists of (row, column), and press Check."""
    cells = view.get_by_role("gridcell")
    view.get_by_role("button", name="Start again").click()
    class_count = isqrt(cells.count())
    for part, selection in {"numerator": numerator, "denominator": denominator}.items():
        view.get_by_role("button", name=f"Paint the {part}").click()
        for row, column in selection:
            cells.nth(row * class_count + column).click()
    view.get_by_role("button", name="Check").click()
