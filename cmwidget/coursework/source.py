"""A parsed assignment, independent of the grader and of the student."""

from dataclasses import dataclass
from pathlib import Path

SOLUTION_MARKERS = ("### BEGIN SOLUTION", "### END SOLUTION")


@dataclass(frozen=True, kw_only=True)
class SourceBlock:
    """One fenced Python block, or the Markdown between two of them."""

    #: "text", "draw", "setup", "show", "answer", "visible" or "hidden".
    role: str
    text: str
    line_number: int
    #: The name that an answer block defines.
    answer_name: str = ""
    #: The points of a hidden block.
    points: float = 0
    #: The number of the lesson that treats a hidden block's question.
    lesson: int | None = None


@dataclass(frozen=True, kw_only=True)
class AssignmentSource:
    """The validated blocks of one Markdown file."""

    path: Path
    blocks: list[SourceBlock]
    #: The names from ``draw`` that ``setup`` or ``show`` uses. Students receive no others.
    parameter_names: list[str]

    @property
    def name(self) -> str:
        """The assignment's name, which is the stem of ``path``."""
        return self.path.stem

    @property
    def total_points(self) -> float:
        """The sum of the points of the hidden blocks."""
        return sum(block.points for block in self.blocks)

    @property
    def answer_names(self) -> list[str]:
        """The name that each answer block defines."""
        return [block.answer_name for block in self.blocks if block.role == "answer"]

    def get_block(self, role: str) -> SourceBlock:
        """Return the first block with ``role``."""
        return next(block for block in self.blocks if block.role == role)
