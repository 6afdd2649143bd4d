"""A user's simulator: a class that makes each round as it is played, and may react to the arms."""

import copy
import inspect
import math
from dataclasses import field
from operator import index
from time import perf_counter
from typing import Any, Self

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Outcome, Problem
from bandit_bench.limits import MAX_ARMS, MAX_FEATURES
from bandit_bench.machine import require_memory
from bandit_bench.user_code import check_interface, locate, seeded_globals, their_traceback
from bandit_bench.worlds.bandits import Bandit
from bandit_bench.worlds.world import World


class Simulator(World):
    target: Any = field(compare=False)  # the class, or its dotted path
    params: dict[str, Any] = field(compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_interface(self.code()[0], self.params, ("context", "pull"), ("rng",))

    @property
    def metric(self) -> str:
        return "regret" if callable(getattr(self.code()[0], "expected", None)) else "reward"

    def code(self) -> list[Any]:
        return [locate(self.target, "data._target_")]

    def identity(self) -> dict[str, Any]:
        return {"_target_": self.target} | self.params | super().identity()

    def opened(self, encodings: dict[str, Any], cache: dict[Any, Any]) -> Self:
        """Makes one simulator and one context, to learn their sizes."""
        world, name = copy.copy(self), self.code()[0].__name__
        try:
            with seeded_globals(0):
                made = self._made(np.random.default_rng(0))
                arms, context = getattr(made, "arms", None), made.context()
        except (Exception, SystemExit) as error:
            raise BenchError(f"{name} failed:\n{their_traceback(error)}") from None
        if not (isinstance(arms, int | np.integer) and 2 <= arms <= MAX_ARMS):
            raise BenchError(f"{name}.arms must be an integer from 2 to {MAX_ARMS:,}, not {arms!r}")
        shape = _numbers(context, f"{name}.context").shape
        if shape[:-1] not in ((), (arms,)) or not 1 <= (shape or [0])[-1] <= MAX_FEATURES:
            raise BenchError(
                f"{name}.context returned the shape {shape}; it must be (d,) or ({arms}, d), with "
                f"d from 1 to {MAX_FEATURES:,}"
            )
        world._sizes = index(arms), shape[-1], len(shape) == 2
        return world

    _sizes = 0, 0, False

    def problem(self, rounds: int) -> Problem:
        return Problem(*self._sizes[:2], rounds, self._sizes[2])

    def draw(self, rounds: int, rng: np.random.Generator) -> Bandit:
        made = self._made(rng.spawn(1)[0])
        return LiveBandit(made, self.problem(rounds), self.metric == "regret")

    def _made(self, rng: np.random.Generator) -> Any:
        return self.code()[0](rng, **copy.deepcopy(self.params))


def is_simulator(target: Any) -> bool:
    return not (inspect.isclass(target) and issubclass(target, World))


class LiveBandit(Bandit):
    """It is its own `contexts`: asking for a round's begins that round."""

    live = True

    def __init__(self, simulator: Any, problem: Problem, knows: bool) -> None:
        self._simulator, self._name = simulator, type(simulator).__name__
        self._problem, self._knows = problem, knows
        self.contexts, self.arms = self, simulator.arms
        size = problem.rounds * knows, problem.arms
        require_memory(8 * math.prod(size), "the expected rewards", "Lower rounds.")
        self._expected, self._begun, self._seconds = np.zeros(size), 0, 0.0

    def clock(self) -> float:
        return perf_counter() - self._seconds

    def __len__(self) -> int:
        return self._problem.rounds

    def __getitem__(self, rounds: slice) -> Array:
        shape = self._problem.context_shape
        if rounds.stop == 0:
            return np.zeros((0, *shape))
        assert (rounds.start, rounds.stop) == (self._begun, self._begun + 1)
        began = perf_counter()
        self._begun += 1
        context = self._checked(self._simulator.context(), "context", shape)
        if self._knows:
            expected = self._checked(self._simulator.expected(), "expected", (self.arms,))
            self._expected[rounds] = expected
        self._seconds += perf_counter() - began
        return context[None]

    def pull(self, t: int, arm: int) -> float:
        began = perf_counter()
        reward = self._simulator.pull(arm)
        if not (isinstance(reward, float) and math.isfinite(reward)):
            reward = self._checked(reward, "pull", ())
        self._seconds += perf_counter() - began
        return float(reward)

    def expected(self, rounds: slice) -> Array:
        return self._expected[rounds]

    def outcome(self, arms: Array, rewards: Array) -> Outcome:
        if self._knows:
            return super().outcome(arms, rewards)
        return {"reward": float(rewards.sum())}, {}

    def _checked(self, given: Any, method: str, shape: tuple[int, ...]) -> Array:
        values = _numbers(given, subject := f"in round {self._begun}, {self._name}.{method}")
        if values.shape != shape:
            wanted = f"it must be {shape}" if shape else "it must return one number"
            raise BenchError(f"{subject} returned the shape {values.shape}; {wanted}")
        return values


def _numbers(given: Any, subject: str) -> Array:
    """A copy, since a simulator may go on to change its own array."""
    try:
        values = np.array(given).astype(np.float64, casting="same_kind")
    except TypeError, ValueError:
        raise BenchError(f"{subject} returned {given!r:.80}; it must return numbers") from None
    if not np.isfinite(values).all():
        raise BenchError(f"{subject} returned {'NaN' if np.isnan(values).any() else 'infinity'}")
    return values
