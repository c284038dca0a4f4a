"""The front end's side of the protocol, without a browser."""

import base64
import gzip
import json
import secrets


def decompress_field(value):
    is_compressed = isinstance(value, dict) and "gzip" in value
    return json.loads(gzip.decompress(base64.b64decode(value["gzip"]))) if is_compressed else value


def get_payloads(widget):
    """Return each panel's payload as the front end's store sees it."""
    state = json.loads(json.dumps(widget.get_standalone_state(), allow_nan=False))
    return {
        name: {key: decompress_field(x) for key, x in state[f"_{name}_payload"].items()}
        for name in state["_panel_names"]
    }


def serialize_saved_state(widget):
    """Return everything that a notebook saves, with the compressed fields readable too."""
    return json.dumps([widget.get_state(), get_payloads(widget)], ensure_ascii=False)


class FakeFrontend:
    def __init__(self, widget):
        self.widget, self.messages = widget, {}
        self.client_id, self.sequence = secrets.token_hex(4), 0
        widget.send = self._record_message
        self.send_message({"type": "connect"})

    def _record_message(self, message):
        if message["type"] == "panel":
            self.messages[message["name"]] = json.loads(json.dumps(message["content"]))

    def send_message(self, content):
        data = {"method": "custom", "content": content}
        self.widget.comm.handle_msg({"content": {"data": data}, "buffers": []})

    def send_request(self, actions, sequence, class_revision=None):
        """Return the message of the last action that failed, or None."""
        if class_revision is None:
            class_revision = self.widget.get_state("_class_revision")["_class_revision"]
        request = {"client_id": self.client_id, "sequence": sequence, "actions": actions}
        self.widget.set_state({"_request": request | {"class_revision": class_revision}})
        response = self.widget.get_state("_response")["_response"]
        assert response["sequence"] == sequence
        return response["error"] and response["error"]["message"]

    def try_action(self, action_type, **fields):
        self.sequence += 1
        return self.send_request([{"type": action_type, **fields}], self.sequence)

    def dispatch(self, action_type, **fields):
        """Apply an action that must succeed, and return the payloads."""
        assert self.try_action(action_type, **fields) is None
        return self.payloads

    @property
    def payloads(self):
        return get_payloads(self.widget)

    @property
    def samples(self):
        assert self.messages["samples"]["selection_id"] == self.payloads["samples"]["selection_id"]
        return self.messages["samples"]["content"]
