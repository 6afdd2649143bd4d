"""How a network is built and trained. The values stand in configs/protocol."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from annotated_types import Ge, Gt, Le, Lt

if TYPE_CHECKING:
    from bandit_bench.problem import Problem

Count = Annotated[int, Ge(1)]
Natural = Annotated[int, Ge(0)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Ge(0), Le(1)]
Fraction = Annotated[float, Ge(0), Lt(1)]
Warmup = Natural | Literal["auto"]


def forced_rounds(problem: "Problem", warmup: Warmup) -> int:
    """`auto` is one pull of each arm. Where each arm has its own context, these are the only
    contexts taken at random, and too few of them can hide a whole region that pays well."""
    if warmup != "auto":
        return warmup * problem.arms
    return max(problem.arms, min(4 * problem.features, 400) * problem.per_arm)


@dataclass(frozen=True, kw_only=True)
class Architecture:
    L: Count  # hidden layers
    m: Count  # their width
    k: Count  # the last one's width
    layout: Literal["blocks", "heads"]  # x in block a of a K·d input, or an output for each arm
    init: Literal["paper", "symmetric", "he"]
    dtype: Literal["float32", "float64"]
    trunk: Any = None  # a torch module in place of the MLP, or something that makes one
    device: str = "cpu"

    @property
    def widths(self) -> list[int]:
        return [self.m] * (self.L - 1) + [self.k]


@dataclass(frozen=True, kw_only=True)
class NetworkSpec(Architecture):
    H: Count | Literal["auto"]  # rounds in an epoch
    start: Natural  # no training before this round
    steps: Natural | Literal["auto"]  # n, the steps after an epoch
    replay: Literal["epoch", "history", "sample", "shuffle"]  # the rounds that a step sees
    batch: Count | Literal["H"]  # how many, when they are sampled or shuffled
    restart: Share  # how far back to w⁰ the weights move before each training
    rescale: bool  # rewards are centred and scaled

    optimiser: Literal["descent", "adamw"]
    eta: Positive  # η
    tolerance: NonNegative  # descent stops when the loss moves less than this
    weight_decay: NonNegative | Literal["auto"]
    average: Fraction  # AdamW acts on a running average of the weights, with this memory
    relevance: bool  # AdamW moves each input's weights in proportion to their size

    @property
    def in_batches(self) -> bool:
        return self.replay in ("sample", "shuffle")

    @property
    def batch_size(self) -> int:
        return self.epoch_length(0) if self.batch == "H" else self.batch

    def decay(self, arms: int) -> float:
        """With more arms, each output has less of the history to hold it up against the decay."""
        return 0.5 + 4 / arms if self.weight_decay == "auto" else self.weight_decay

    def epoch_length(self, played: int) -> int:
        """Epochs that grow with the history keep a whole run linear in T."""
        return max(10, played // 25) if self.H == "auto" else self.H

    def steps_after(self, played: int, epoch_length: int) -> int:
        if played < self.start:
            return 0
        return max(14, epoch_length // 5) if self.steps == "auto" else self.steps
