"""Record which questions have been answered correctly in this process."""

import hashlib
from typing import Protocol
from weakref import WeakSet


class CompletionObserver(Protocol):
    def handle_completion(self, question_id: str) -> None: ...


_completed_ids: set[str] = set()
#: Each is notified when a question is answered correctly.
observers: WeakSet[CompletionObserver] = WeakSet()


def get_question_id(question: object) -> str:
    """Return an id that depends on the question's text, so that it survives rerunning a cell."""
    return hashlib.sha256(repr(question).encode(errors="replace")).hexdigest()[:16]


def is_completed(question: object) -> bool:
    return get_question_id(question) in _completed_ids


def record_completion(question: object) -> None:
    _completed_ids.add(question_id := get_question_id(question))
    for observer in list(observers):
        observer.handle_completion(question_id)
