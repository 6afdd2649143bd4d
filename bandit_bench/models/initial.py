"""The weights that a network starts from, w⁰."""

import itertools

import numpy as np

from bandit_bench.models.spec import Architecture
from bandit_bench.problem import Array


def initial_weights(
    spec: Architecture, inputs: int, outputs: int, rng: np.random.Generator
) -> list[Array]:
    """An (inputs, outputs) matrix for each hidden layer, and one more unless `outputs` is 0."""

    def normal(rows: int, columns: int, variance: float) -> Array:
        weights = rng.standard_normal((rows, columns), dtype=np.float32)
        weights *= np.float32(variance**0.5)
        return weights

    shapes = list(itertools.pairwise([inputs, *spec.widths]))
    if spec.init == "he":  # at half of He's scale
        shapes += [(spec.k, outputs)] * (outputs > 0)
        return [normal(rows, columns, 0.5 / rows) for rows, columns in shapes]

    if spec.init == "paper":
        hidden = [normal(rows, columns, 2 / spec.m) for rows, columns in shapes]
    else:  # section 3.2 to the letter: [[W, 0], [0, W]] in each layer, and [V, -V] in the last
        hidden = [
            np.kron(np.eye(2), normal(rows // 2, columns // 2, 4 / spec.m))
            for rows, columns in shapes[:-1]
        ]
        half = normal(shapes[-1][0] // 2, spec.k, 2 / spec.m)
        hidden.append(np.vstack([half, -half]))
    return hidden + ([normal(spec.k, outputs, 1 / spec.k)] if outputs else [])
