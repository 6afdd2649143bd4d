"""What a part of a policy tells the harness, which therefore need not know one from another."""

from collections.abc import Iterator
from typing import Any, ClassVar

from bandit_bench.interface import Problem
from bandit_bench.part import Part
from bandit_bench.saving import Saved


class PolicyPart(Saved, Part):
    """Each answer is for this part alone, without those within it."""

    is_network: ClassVar[bool] = False  # it takes `device`, and the protocol's network settings
    small: ClassVar[dict[str, Any]] = {}  # settings under which a rehearsal takes no time

    def unused(self, per_arm: bool) -> Iterator[tuple[str, str]]:
        """The settings that would have no effect as the others stand, and the reason."""
        return iter(())

    def image_encoding(self) -> str | None:
        """What it needs of a table of images, if not the protocol's encoding."""
        return None

    def code(self) -> list[Any]:
        """The classes and functions that its settings name. They are part of a run's identity."""
        return []

    def seconds(self, problem: Problem, asked: int) -> float:
        """A forecast for a run, in which the policy is also `asked` about so many other rows."""
        return 0.0

    def measures(self) -> dict[str, float]:
        """What it adds to a run's row in summary.csv."""
        return {}
