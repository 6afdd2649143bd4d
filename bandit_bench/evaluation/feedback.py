"""Rewards that come late or in batches, in any world."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from bandit_bench.interface import Array
from bandit_bench.part import Count, Natural, Part
from bandit_bench.parts import Policy


class Feedback(Part):
    """After every `every` rounds come the rewards of all but the last `delay` rounds."""

    delay: Natural = 0
    every: Count = 1

    def changed(self) -> dict[str, int]:
        return {k: v for k, v in self.settings().items() if v != getattr(Feedback, k)}

    def arrived(self, played: int) -> int:
        """How many rewards have come when so many rounds have been played."""
        return max(0, played - played % self.every - self.delay)

    def played_until(self, arrived: int) -> int:
        """The rounds after which so many rewards have first come."""
        return -(-(arrived + self.delay) // self.every) * self.every


class Late:
    """Stands between the loop and a policy, and holds each record back until it is due."""

    def __init__(self, policy: Any, feedback: Feedback) -> None:
        self._update, self._feedback, self._played = policy.update, feedback, 0
        self._waiting: deque[tuple[Array, int, float]] = deque()
        inner = getattr(policy, "guarded", policy)
        self._model = inner.model if isinstance(inner, Policy) else None

    def preview(self, contexts: Array) -> Iterator[Array]:
        return self._model.preview(contexts, self._lasting) if self._model else iter(contexts)

    def update(self, context: Array, arm: int, reward: float) -> None:
        waiting, model = self._waiting, self._model
        waiting.append((context, arm, reward))
        self._played += 1
        if self._played % self._feedback.every:
            return
        while len(waiting) > self._feedback.delay:
            context, arm, reward = waiting[0]
            if model and (id(context), arm) not in model.expected and id(context) not in model.rows:
                model.expect(record[:2] for record in waiting)  # without the rewards
            waiting.popleft()
            self._update(context, arm, reward)

    def _lasting(self, rewards: int) -> int:
        feedback = self._feedback
        return feedback.played_until(feedback.arrived(self._played) + rewards) - self._played
