"""Draw each student's numbers deterministically from their id and a course secret."""

import hashlib
import hmac
import json
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar

from cmwidget.exercises.student_ids import normalize_student_id

_MAX_ATTEMPTS = 2000
#: While it is set, a numeric exercise rejects the draw if a distractor gives the correct value.
ACTIVE_DRAW: ContextVar[Draw | None] = ContextVar("active_draw", default=None)


class DrawRejectedError(ValueError):
    """The drawn numbers violate a requirement, so ``variant`` draws again."""


class Draw:
    """A random generator on HMAC-SHA256, whose output no library upgrade can change.

    Parameters
    ----------
    key : bytes
        The seed. ``variant`` derives it from the student's id and the course secret.

    Examples
    --------
    >>> Draw(b"seed").counts() == Draw(b"seed").counts()
    True
    """

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._counter = 0

    def integer(self, low: int, high: int) -> int:
        """Draw a uniformly distributed integer.

        Parameters
        ----------
        low, high : int
            The inclusive bounds.

        Returns
        -------
        int

        Raises
        ------
        ValueError
            If a bound is not an integer, or ``low > high``.
        """
        if low % 1 or high % 1 or low > high:
            raise ValueError(
                f"low and high must be integers with low <= high; got {low=}, {high=}."
            )
        self._counter += 1
        digest = hmac.digest(self._key, str(self._counter).encode(), hashlib.sha256)
        return int(low) + int.from_bytes(digest, "big") % int(high - low + 1)

    def choice[T](self, options: Sequence[T]) -> T:
        """Draw one element of a sequence.

        Parameters
        ----------
        options : sequence
            The elements, which are equally likely.

        Returns
        -------
        object
        """
        return options[self.integer(0, len(options) - 1)]

    def shuffled[T](self, items: Sequence[T]) -> list[T]:
        """Draw a permutation of a sequence.

        Parameters
        ----------
        items : sequence
            The elements. The sequence is not modified.

        Returns
        -------
        list

        Raises
        ------
        TypeError
            If ``items`` is not a sequence, since the order of a set varies between runs.
        """
        if not isinstance(items, Sequence):
            raise TypeError(
                f"items must be a sequence, such as a list; got {type(items).__name__}."
            )
        remaining = list(items)
        return [remaining.pop(self.integer(0, len(remaining) - 1)) for _ in items]

    def counts(
        self,
        classes: int = 2,
        *,
        right: Iterable[int] = (20, 90),
        wrong: Iterable[int] = (2, 40),
    ) -> list[list[int]]:
        """Draw the counts of a confusion matrix.

        Parameters
        ----------
        classes : int, default 2
            The number of classes.
        right, wrong : (int, int), default (20, 90) and (2, 40)
            The inclusive bounds of a diagonal cell, and of an off-diagonal cell.

        Returns
        -------
        list of list of int
        """
        diagonal_bounds, off_diagonal_bounds = tuple(right), tuple(wrong)
        return [
            [
                self.integer(*(diagonal_bounds if row == column else off_diagonal_bounds))
                for column in range(classes)
            ]
            for row in range(classes)
        ]

    def require(self, condition: bool, why: str = "a draw.require() does not hold") -> None:
        """Reject this draw unless a condition holds.

        Parameters
        ----------
        condition : bool
            The requirement on the drawn numbers.
        why : str, optional
            The reason to report if every draw is rejected.

        Raises
        ------
        DrawRejectedError
            If ``condition`` is false. ``variant`` catches it and draws again.
        """
        if not condition:
            raise DrawRejectedError(why)


def variant[T](student: str | int, secret: str, make: Callable[[Draw], T], *, topic: str = "") -> T:
    """Build one student's variant of an exercise.

    It draws again while a known mistake would be graded as correct in any ``value`` or
    ``number`` exercise that ``make`` creates.

    Parameters
    ----------
    student : str or int
        The student's id. Case, whitespace and leading zeros are ignored.
    secret : str
        A string that students cannot guess.
    make : callable
        Takes a :class:`Draw`, and returns the exercise or any other value.
    topic : str, optional
        A different topic gives the same student different numbers.

    Returns
    -------
    object
        The result of ``make`` for the first draw that is accepted.

    Raises
    ------
    ValueError
        If ``student`` or ``secret`` is blank, or 2,000 draws are rejected.

    Examples
    --------
    >>> variant("s001", "a secret", Draw.counts) == variant(" S1", "a secret", Draw.counts)
    True
    """
    if not isinstance(secret, str) or not secret.strip():
        raise ValueError("secret must be a non-blank string that students cannot guess.")
    student_id = normalize_student_id(student)
    for attempt_index in range(_MAX_ATTEMPTS):
        # Changing this message changes every student's numbers.
        message = json.dumps(["cmwidget variant 1", student_id, topic, attempt_index]).encode()
        draw = Draw(hmac.digest(secret.strip().encode(), message, hashlib.sha256))
        try:
            with ACTIVE_DRAW.set(draw):
                return make(draw)
        except DrawRejectedError as error:
            reason = str(error)
    raise ValueError(
        f"None of {_MAX_ATTEMPTS:,} draws was accepted. In the last, {reason}. Widen the ranges "
        "that the numbers are drawn from, or reduce the tolerance."
    )
