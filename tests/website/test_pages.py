import json
import re

from nbformat.v4 import new_code_cell, new_notebook, new_output

from website.kernel_startup import WIDGET_MIME_TYPE
from website.pages import convert_notebook


def test_widgets_share_one_bundle_and_labels_stay_text(tmp_path):
    label = "</script><img src=x>"
    content = {"script": "export default {}", "styles": "", "state": {"label": label}}
    data = {WIDGET_MIME_TYPE: content, "text/plain": label}
    cells = [new_code_cell("w", outputs=[new_output("display_data", data)]) for _ in range(2)]
    convert_notebook(new_notebook(cells=cells), tmp_path)
    assert len(list(tmp_path.iterdir())) == 1
    html = cells[1].outputs[0].data["text/html"]
    assert "<img" not in html
    assert json.loads(re.search(r'json">(.*?)</script>', html)[1]) == {"label": label}
