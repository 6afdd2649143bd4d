import numpy as np
import pytest

from bandit_bench.interface import Problem, Records
from tests.problems import policy, small


def records(count, problem):
    rng = np.random.default_rng(0)
    contexts = rng.normal(size=(count, *problem.context_shape))
    return Records(contexts, rng.integers(problem.arms, size=count), rng.normal(size=count))


@pytest.mark.parametrize(
    ("problem", "window"),
    [
        (Problem(3, 4, 9), 1),
        (Problem(3, 4, 9), 50),
        (Problem(3, 4, 9, per_arm=True), 50),
        (Problem(2, 260, 9), 50),
        (Problem(2, 260, 9), 400),
    ],
)
@pytest.mark.parametrize(
    ("algo", "mode"), [("linucb", "online"), ("lin_lcb algo.beta=1", "offline")]
)
def test_a_linear_model_is_that_of_the_window_alone(algo, mode, problem, window):
    algo += " algo.rescale=false"  # the range is that of all the rewards
    log = records(2500 if problem.features < 10 else 700, problem)
    sliding = policy(f"algo={algo} algo.window={window}", problem, mode=mode)
    fresh = policy(f"algo={algo}", problem, mode=mode)
    sliding.learn(log[:-20])
    for context, arm, reward in zip(
        log.contexts[-20:], log.arms[-20:], log.rewards[-20:], strict=True
    ):
        sliding.update(context, arm, reward)
    fresh.learn(log[-window:])
    asked = log.contexts[:5]
    np.testing.assert_allclose(sliding.scores(asked), fresh.scores(asked), atol=1e-8)


@pytest.mark.parametrize("algo", ["neural_linucb", "neural_ucb", "neural_greedy"])
def test_a_network_that_restarts_keeps_nothing_from_before_its_window(algo):
    problem, scores = Problem(3, 4, 9), []
    words = f"{small(algo, 'paper')} algo.window=60 algo.restart=1 algo.replay=history algo.start=0"
    words += " algo.readout=learned algo.rebuild=true" * (algo == "neural_linucb")
    for shift in (0, 1):
        log, learner = records(180, problem), policy(words, problem)
        log.contexts[:120] += shift
        log.rewards[:120] += shift
        learner.learn(log)
        scores.append(learner.scores(np.ones(4)))
    np.testing.assert_allclose(*scores, atol=1e-9)
