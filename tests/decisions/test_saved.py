import contextlib
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bandit_bench
from bandit_bench import BenchError
from bandit_bench.decisions import policy_file
from tests.problems import NEURAL, OFFLINE, ONLINE

LOG = {"action": "shown", "reward": "bought", "propensity": "p", "quiet": True}
FIXTURES = Path(__file__).parents[1] / "fixtures"
ITEMS = pd.DataFrame({"name": ["cake", "café", "tea"], "sweet": [1, 0.2, 0], "price": [4, 3, 2.5]})


@pytest.fixture
def policy(offers):
    return bandit_bench.learn(algo="linucb", data=offers, **LOG)


@pytest.mark.parametrize(
    ("words", "more"),
    [
        *((f"algo={algo}", {}) for algo in dict.fromkeys(OFFLINE + ONLINE) if algo != "vw"),
        *((f"algo={algo} protocol=paper", {}) for algo in ("neuralcb", "neural_greedy")),
        ("algo=neural_linucb protocol=paper algo.start=0 algo.steps=5", {}),
        ("algo=neural_ucb algo.covariance=full algo.m=3 algo.k=3 data.encoding=standard", {}),
        ("algo=neural_linucb algo.k=300 algo.window=150", {}),
        ("algo=linucb algo.window=50 data.encoding=components", {}),
        *((f"algo={algo}", {"items": ITEMS}) for algo in ("lin_ts", "neuralcb", "kern_lcb")),
    ],
)
def test_a_loaded_policy_answers_and_goes_on_learning_as_the_original_does(words, more, offers):
    narrow = any(name in words for name in (*NEURAL, "lcb", "cloning")) and "algo.k" not in words
    narrow = ["algo.m=12", "algo.k=12"] * (
        narrow and words.split()[0] not in ("algo=lin_lcb", "algo=kern_lcb")
    )
    first = bandit_bench.learn(*words.split(), *narrow, data=offers[:400], **LOG | more)
    first.save("kept")
    second, new = bandit_bench.load_policy("kept"), offers[400:520]
    assert (second.arms, second.estimates) == (first.arms, first.estimates)
    before = first.scores(new)
    for _ in range(2):
        pd.testing.assert_frame_equal(first.scores(new), second.scores(new), atol=1e-9)
        pd.testing.assert_series_equal(first.select(new), second.select(new))
        for each in (first, second):
            each.update(new, new.shown, new.bought, new.p)
    assert "uniform" in words or not np.allclose(second.scores(new), before)


@pytest.mark.parametrize(
    "path",
    sorted(FIXTURES.glob("policy-format-*/*.policy")),
    ids=lambda path: path.parent.name[-2:] + path.stem,
)
def test_policies_of_released_formats_open_whole(path):
    """Never regenerate these files: they stand for what users have saved."""
    policy, rows = bandit_bench.load_policy(path), pd.read_csv(path.with_name("rows.csv"))
    expected = pd.read_csv(path.with_name("scores.csv")).query("policy == @path.stem")
    np.testing.assert_allclose(policy.scores(rows), expected[[*policy.arms]], atol=1e-4)
    policy.update(pd.concat([rows] * 5), "tea", 1.0)
    assert policy.scores(rows).tea.mean() > expected.tea.mean()


def test_another_process_loads_it_and_the_file_holds_only_json_and_plain_arrays(policy, offers):
    policy.save("kept")
    offers[:5].to_csv("rows.csv")
    code = "import bandit_bench as b, pandas as p; "
    code += "print(*b.load_policy('kept').select(p.read_csv('rows.csv')))"
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], encoding="utf-8")
    assert printed.split() == policy.select(offers[:5]).tolist()
    with zipfile.ZipFile("kept") as file:
        index, *arrays = file.namelist()
        assert json.loads(file.read(index))["format"] == 2
        assert all(np.load(file.open(name), allow_pickle=False).dtype != object for name in arrays)


def test_every_released_file_opens_in_a_process_that_has_learned_nothing():
    code = "import bandit_bench, sys; [*map(bandit_bench.load_policy, sys.argv[1:])]"
    paths = FIXTURES.glob("policy-format-*/*.policy")
    assert subprocess.run([sys.executable, "-c", code, *paths]).returncode == 0


def test_a_frame_a_series_and_a_dict_get_the_same_answers(policy, offers):
    rows = offers[:6].astype({"age": object, "city": object, "member": object})
    rows.loc[1, "age"], rows.loc[2, "city"], rows.loc[3, "city"] = None, "Oslo", " São  Paulo"
    rows.loc[4, "member"], rows.loc[5, "age"] = "TRUE", "41"
    scores, arms = policy.scores(rows), policy.select(rows)
    for label, row in rows.iterrows():
        written = row.to_dict() | {"joined": f"{row.joined:%Y-%m-%d}"}
        for one in (row, row.to_dict(), written, row.rename(str.upper)):
            np.testing.assert_allclose(policy.scores(one), scores.loc[label], atol=1e-6)
            assert policy.select(one) == arms[label] == policy.probabilities(one).idxmax()
        assert policy.select(rows.loc[[label]]).to_dict() == {label: arms[label]}
    with pytest.raises(BenchError, match="'age'"):
        policy.select({"member": True})


@pytest.mark.parametrize(
    "labels", [[1, 2, 30], [0.5, 1.5, 2.0], [True, False, True], ["a", "b", "7"]]
)
def test_arms_keep_their_type_through_a_file(labels, offers):
    log = offers.assign(
        shown=offers.shown.map(dict(zip(["cake", "café", "tea"], labels, strict=True)))
    )
    bandit_bench.learn(algo="lin_lcb", data=log, save="kept", **LOG)
    policy = bandit_bench.load_policy("kept")
    assert policy.select(log).dtype == log.shown.dtype
    assert type(policy.select(log.iloc[0])) is type(labels[0])


def test_an_online_algorithm_starts_from_the_log_and_follows_new_rewards(policy, offers):
    assert policy.estimates["value_low"] > 0.6
    row = offers[offers.member].iloc[0]
    assert policy.select(row) == "cake"
    for _ in range(100):
        policy.update(row, "tea", 2)
    assert policy.select(row) == "tea"


@pytest.mark.parametrize(
    ("arms", "rewards", "message"),
    [
        (["tea", "tee"], 1, "'tee' is not one of the arms"),
        (["tea"], 1, "2 rows and 1 arms"),
        ("tea", [1, np.nan], "rewards must be finite"),
        ("tea", [1, "yes"], "rewards must be finite"),
    ],
)
def test_a_bad_update_is_refused_whole(arms, rewards, message, policy, offers):
    before = policy.scores(offers[:2])
    with pytest.raises(BenchError, match=message):
        policy.update(offers[:2], arms, rewards)
    pd.testing.assert_frame_equal(policy.scores(offers[:2]), before)


def test_only_a_saved_policy_is_replaced_and_a_failed_write_leaves_it_whole(policy, monkeypatch):
    Path("notes").write_text("mine")
    with pytest.raises(BenchError, match="is not a saved policy"):
        policy.save("notes")
    policy.save("kept")
    policy.save("kept")
    before = Path("kept").read_bytes()

    def full(_):
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BenchError, match="No space left"):
        policy.save("kept")
    assert {p.name: p.read_bytes() for p in Path().iterdir()} == {"notes": b"mine", "kept": before}


def test_a_damaged_or_later_file_is_refused(policy, offers, monkeypatch):
    policy.save("kept")
    whole, scores = Path("kept").read_bytes(), policy.scores(offers[:3])
    for place in np.linspace(50, len(whole) - 1, 12, dtype=int):
        Path("cut").write_bytes(whole[:place])
        with pytest.raises(BenchError, match="cut short"):
            bandit_bench.load_policy("cut")
        Path("bent").write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        with contextlib.suppress(BenchError):  # or else the byte was one that holds nothing
            assert bandit_bench.load_policy("bent").scores(offers[:3]).equals(scores)
    with monkeypatch.context() as later:
        later.setattr(policy_file, "FORMAT", 3)
        policy.save("kept")
    with pytest.raises(BenchError, match="later version"):
        bandit_bench.load_policy("kept")


def test_what_cannot_be_saved_is_refused_before_any_work(bench, offers):
    offers.to_csv("log.csv", index=False)
    words = "offline data=log data.path=log.csv data.action=shown data.reward=bought out=o"
    Path("unsaved.py").write_text("def Mine(problem, rng): ...")
    for more, message in (
        ("save=log.csv", "exists and is not a saved policy"),
        ("save=nowhere/kept", "there is no folder"),
        ("save=kept -m algo.beta=0,1", "one setting"),
        ("save=kept algo._target_=unsaved.Mine", "the file holds no code"),
    ):
        assert message in bench(f"{words} {more}", fails=True)
    assert not Path("o").exists()
