import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from bandit_bench.engine.backend import Backend
from bandit_bench.engine.kernels import KernelRidge, effective_dimension, ntk_matrix
from bandit_bench.engine.mlp import MLP, Shape
from tests.problems import table


@pytest.mark.parametrize("depth", [1, 2])
def test_the_ntk_matrix_is_the_gram_matrix_of_a_wide_networks_gradients(depth):
    x, m, rng = (
        table(6).contexts.astype(float),
        2500 if depth == 2 else 50_000,
        np.random.default_rng(0),
    )
    sizes = [5, *[m] * depth, 1]
    mlp = MLP(Shape(sizes, depth, bias=False, gain=m**0.5, blocks=1), Backend("float64"))
    hidden = [rng.normal(0, (2 / m) ** 0.5, sizes[i : i + 2]) for i in range(depth)]
    mlp.load([*hidden, rng.normal(0, m**-0.5, (m, 1))])
    gram = sum(
        (f.inputs[:, 0] @ f.inputs[:, 0].T) * (f.deltas[:, 0] @ f.deltas[:, 0].T)
        for f in mlp.factors(x[:, None])[1]
    )
    np.testing.assert_allclose(gram / m, ntk_matrix(x @ x.T, depth), atol=0.05 * depth**2)


def test_the_effective_dimension_of_one_input_is_as_defined():
    # H is (L + 2)/2 on its diagonal.
    assert effective_dimension(np.ones((1, 1, 3)), 1, 2, 1.0) == pytest.approx(
        np.log(3) / np.log(2)
    )


def test_kernel_ridge_is_a_gaussian_process():
    x, rewards = table(50).contexts.astype(float), np.random.default_rng(0).random(30)
    process = GaussianProcessRegressor(RBF(0.8), alpha=0.1, optimizer=None).fit(x[:30], rewards)
    mean, deviation = process.predict(x[30:], return_std=True)
    np.testing.assert_allclose(
        KernelRidge(x[:30], rewards, 0.1, 0.8).assess(x[30:]), [mean, deviation**2]
    )
