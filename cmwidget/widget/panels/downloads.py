"""The current view as an SVG or PNG file. The front end writes the CSV file by itself."""

from base64 import b64encode
from functools import partial
from typing import TypedDict, override

from cmwidget.widget.panel import Panel, action
from cmwidget.widget.view_plot import ImageFormat, draw_view, render_image
lazy from cmwidget.widget.base import BaseWidget


class DownloadsPayload(TypedDict):
    pass


class ImageFile(TypedDict):
    #: Only the view that sent this id saves the file.
    request_id: str
    image_format: ImageFormat
    #: Base64.
    content: str


class DownloadsPanel(Panel):
    name = "downloads"
    widget: BaseWidget
    _unsent_files: tuple[ImageFile, ...] = ()

    @override
    def build_payload(self) -> DownloadsPayload:
        return DownloadsPayload()

    @override
    def get_message_key(self) -> object:
        return [file["request_id"] for file in self._unsent_files] or None

    @override
    def build_message(self) -> list[ImageFile]:
        files, self._unsent_files = self._unsent_files, ()
        return list(files)

    @action
    def download_image(self, request_id: str, image_format: ImageFormat) -> None:
        size_inches = self.widget.get_view_layout().size_inches
        image = render_image(partial(draw_view, self.widget), size_inches, image_format)
        content = b64encode(image).decode()
        file = ImageFile(request_id=request_id, image_format=image_format, content=content)
        self._unsent_files += (file,)
