import numpy as np
import pandas as pd
import pytest

from tests.problems import CONTEXTUAL, opened, played, small, spied

FILE = "data=file data.label=y data.order=file"


def history(rows=400):
    rng = np.random.default_rng(0)
    columns = {"x": rng.normal(size=rows), "flag": rng.integers(2, size=rows) * 1.0}
    return pd.DataFrame(columns).assign(still=3.0, blank=np.nan, y=rng.integers(3, size=rows))


@pytest.mark.parametrize("encoding", ["unit", "standard", "bins", "pixels", "components"])
def test_in_file_order_no_context_depends_on_the_future(encoding):
    first = history()
    first.loc[399, "blank"] = 1.0
    second = first.copy()
    second.loc[100:, ["x", "flag", "still", "blank"]] = np.random.default_rng(1).normal(
        0, 1e3, (300, 4)
    )
    spies = [spied(f"{FILE} data.encoding={encoding}", data_frame=f) for f in (first, second)]
    np.testing.assert_allclose(*(spy.contexts[:100] for spy, _ in spies), atol=1e-5)
    assert np.isfinite(spies[1][0].contexts).all()
    assert spies[0][1]["row"].tolist() == list(range(400))


def test_a_column_that_is_constant_at_first_is_still_learned_from():
    frame = history(1000).drop(columns="blank")
    frame.loc[200:, "still"] = 3 + frame.y[200:]
    regrets = played(f"algo=neural_linucb {FILE}", data_frame=frame)[1]["regret"]
    assert regrets[-300:].mean() < 0.35  # chance errs on two thirds


def test_a_switch_gives_every_arm_anothers_rewards_and_leaves_the_contexts():
    plain, switched = (
        opened(f"data=linear {words}").world.bandit(300, np.random.default_rng(0))
        for words in ("", "data.switch=100")
    )
    np.testing.assert_array_equal(plain.contexts, switched.contexts)
    before, after = plain.expected(slice(300)), switched.expected(slice(300))
    sources = (after[:, :, None] == before[:, None]).argmax(axis=2)
    assert (np.sort(sources) == np.arange(8)).all()
    assert (sources[0] == np.arange(8)).all()
    moved = (sources[1:] != sources[:-1]).sum(axis=1)
    assert {t + 1: count for t, count in enumerate(moved) if count} == {100: 8, 200: 8}
    assert all(switched.pull(t, 5) == plain.pull(t, sources[t, 5]) for t in range(300))


@pytest.mark.parametrize("algo", CONTEXTUAL)
def test_a_window_lets_an_algorithm_recover_from_a_switch(algo):
    words = f"{small(algo)} data=linear data.arms=2 data.noise=0.1 data.switch=1000 rounds=1500"
    whole, windowed = (played(f"{words} {more}")[1]["regret"] for more in ("", "algo.window=150"))
    assert windowed[1300:].sum() < 0.6 * whole[1300:].sum()


def test_electricity_plays_in_time_order(large_data):
    words = "algo=linucb data=electricity data.order=file feedback.delay=48 algo.window=2000"
    measures, _ = played(f"{words} rounds=5000")
    assert measures["regret"] < 0.7 * measures["uniform_regret"]
