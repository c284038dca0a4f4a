from base64 import b64decode
from io import BytesIO
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
from PIL import Image

from tests.widget.frontend import FakeFrontend, serialize_saved_state


def test_each_requested_image_is_sent_once_and_not_saved(binary_matrix):
    frontend = FakeFrontend(widget := binary_matrix.widget(selected=[("cat", "cat")]))
    actions = [
        {"type": "download_image", "request_id": x, "image_format": x} for x in ("svg", "png")
    ]
    figure_numbers = plt.get_fignums()
    with mpl.rc_context({"savefig.transparent": True, "savefig.facecolor": "black"}):
        assert frontend.send_request(actions, sequence=2) is None
    files = frontend.messages.pop("downloads")
    svg, png = (b64decode(file["content"]) for file in files)
    assert ElementTree.fromstring(svg).find(".//*[@id='selected']") is not None
    assert Image.open(BytesIO(png)).getpixel((0, 0)) == (255, 255, 255, 255)
    assert plt.get_fignums() == figure_numbers
    assert files[0]["content"] not in serialize_saved_state(widget)
    frontend.send_message({"type": "connect"})
    assert "downloads" not in frontend.messages
