import numpy as np
import pytest
import torch

from bandit_bench.evaluation.online import play
from bandit_bench.worlds.noisy import Linear
from tests.problems import LINEAR, NEURAL, arms_of, policy, problem_of, small, synthetic, table


def assert_same_as_transcription(words, bandit):
    fast = policy(words, problem_of(bandit))
    plain = policy(f"{words} implementation=plain", problem_of(bandit))
    (fast_measures, fast_steps), (plain_measures, plain_steps) = (
        play(each, bandit) for each in (fast, plain)
    )
    np.testing.assert_array_equal(fast_steps["arm"], plain_steps["arm"])
    assert len(set(fast_steps["arm"][-100:])) > 1
    if hasattr(plain, "network"):
        assert fast_measures["train_steps"] == plain_measures["train_steps"] > 0
        # The layouts differ, so the weights are compared as sorted lists.
        weights = torch.nn.utils.parameters_to_vector(plain.network.acting.parameters()).detach()
        np.testing.assert_allclose(
            np.sort(fast.model.features.core.acting), np.sort(weights), atol=1e-7
        )
    return fast_measures


@pytest.mark.parametrize("world", [table, synthetic])
@pytest.mark.parametrize("protocol", ["paper", "tuned"])
@pytest.mark.parametrize("algo", LINEAR + NEURAL)
def test_the_fast_path_chooses_the_arms_of_its_transcription(algo, protocol, world):
    assert_same_as_transcription(small(algo, protocol), world())


@pytest.mark.parametrize(
    ("algo", "protocol", "option"),
    [
        ("neural_linucb", "paper", "algo.replay=history algo.eta=5e-5"),
        ("neural_linucb", "paper", "algo.restart=0 algo.rebuild=true"),
        ("neural_linucb", "preprint", "algo.eta=0.01"),
        ("neural_linear", "preprint", "algo.eta=0.01"),
        ("neural_ucb", "preprint", "algo.eta=0.01"),
        ("neural_linucb", "paper", "algo.L=3"),
        ("neural_linear", "paper", "algo.warmup=0"),
        ("neural_linucb", "paper", "algo.L=1"),
        ("neural_linucb", "paper", "algo.H=8"),
        ("neural_linucb", "paper", "algo.warmup=0"),
        ("neural_linucb", "paper", "algo.alpha=theorem algo.nu=0.1"),
        ("neural_linucb", "paper", "algo.layout=heads"),
        ("neural_linucb", "paper", "algo.optimiser=adamw algo.average=0.5"),
        ("neural_linucb", "tuned", "algo.readout=ridge"),
        ("neural_linucb", "tuned", "algo.m=150 algo.H=40"),
        ("neural_linucb", "tuned", "algo.restart=1"),
        ("neural_linucb", "tuned", "algo.relevance=false algo.replay=sample"),
        ("neural_ucb", "paper", "algo.covariance=full algo.m=6 algo.k=6 algo.alpha=0.5"),
        ("neural_ts", "tuned", "algo.covariance=full algo.m=6 algo.k=6"),
        ("neural_ucb", "paper", "algo.alpha=1"),
        ("neural_greedy", "tuned", "algo.epsilon=0.3"),
        ("squarecb", "tuned", "algo.gamma=1"),
    ],
)
def test_each_option_matches_its_transcription(algo, protocol, option):
    assert_same_as_transcription(f"{small(algo, protocol)} {option}", table())


@pytest.mark.parametrize(("features", "zeros"), [(60, 0.0), (60, 0.8), (300, 0.0)])
def test_wide_block_inputs_match_whether_they_are_dense_or_sparse(features, zeros):
    bandit = table(features=features)
    bandit.contexts[np.random.default_rng(0).random((200, features)) < zeros] = 0
    words = f"{small('neural_ucb', 'paper')} algo.m={220 if features > 100 else 12} algo.eta=2e-5"
    assert_same_as_transcription(f"{words} algo.alpha=0.5", bandit)


@pytest.mark.parametrize("algo", ["linucb", "lin_ts", "neural_linucb", "neural_linear"])
def test_graded_rewards_match_with_their_quota_range_and_linear_model(algo):
    bandit = Linear(arms=3, features=4).draw(400, np.random.default_rng(0))
    measures = assert_same_as_transcription(small(algo), bandit)
    assert measures.get("network_share", 0) < 0.6


def test_decay_and_averaging_match_once_the_history_is_long():
    words = f"{small('neural_greedy')} algo.H=1100 algo.steps=5"
    assert_same_as_transcription(words, table(4500))


def test_descent_stops_early_where_its_transcription_does():
    words = f"{small('neural_linucb', 'paper')} algo.steps=200 algo.tolerance=0.01"
    assert assert_same_as_transcription(words, table())["train_steps"] < 5 * 200


@pytest.mark.parametrize("world", [table, synthetic])
@pytest.mark.parametrize("protocol", ["paper", "tuned"])
@pytest.mark.parametrize("algo", LINEAR + NEURAL)
def test_looking_ahead_changes_no_arm(algo, protocol, world):
    words, bandit = small(algo, protocol), world(300)
    np.testing.assert_array_equal(arms_of(words, bandit), arms_of(words, bandit, lookahead=False))


@pytest.mark.parametrize("protocol", ["paper", "tuned"])
@pytest.mark.parametrize("algo", ["neural_linucb", "neural_linear", "neural_ucb"])
@pytest.mark.parametrize("device", ["cpu:0", "cuda"])
def test_a_torch_device_chooses_the_same_arms_as_numpy(device, algo, protocol):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    words = small(algo, protocol)
    np.testing.assert_array_equal(
        arms_of(words, table()), arms_of(f"{words} device={device}", table())
    )
