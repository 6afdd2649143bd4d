import subprocess
import sys
from pathlib import Path

import pytest

from bandit_bench.config import experiments
from bandit_bench.config.overrides import parse
from bandit_bench.config.plan import split_launcher
from tests.problems import library, settings


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run algo=linubc", "Did you mean 'linucb'"),
        ("run data=MNIST", "Did you mean 'mnist'"),
        ("run algo.alhpa=1", "Did you mean 'algo.alpha'"),
        ("run alpha=1", "Did you mean 'algo.alpha'"),
        ("run round=5", "Did you mean 'rounds'"),
        ("run algo.λ=1", "unknown setting"),
        ("rnu", "Did you mean 'run'"),
        ("run linucb", "write key=value"),
        ("run algo.lam=0", "algo.lam=0 is not valid"),
        ("run algo=linucb algo.lam=-1", "algo.lam=-1 is not valid"),
        ("offline algo.lam=nan", "algo.lam=nan is not valid"),
        ("run algo.alpha=inf", "algo.alpha=inf is not valid"),
        ("run algo.m=1.5", "algo.m=1.5 is not valid"),
        ("run algo.m=true", "algo.m=true is not valid"),
        ("run algo.H=often", "or 'auto'"),
        ("run rounds=0", "rounds=0 is not valid"),
        ("run seeds=[-1]", "seeds="),
        ("run data.encoding=raw", "data.encoding=raw is not valid"),
        ("run algo=linucb algo.m=10", "algo.m has no effect on linucb"),
        ("run algo=uniform algo.alpha=1", "algo.alpha has no effect"),
        ("run algo.beta=1", "algo.beta has no effect"),
        ("offline algo=neural_greedy algo.beta=1", "algo.beta has no effect"),
        ("run protocol=paper algo.weight_decay=1", "unless algo.optimiser=adamw"),
        ("run algo.nu=1", "unless algo.alpha=theorem"),
        ("run algo=neuralcb", "use `bandit-bench offline`"),
        ("run behaviour=uniform", "is for `bandit-bench offline`"),
        ("run algo.m=10,20", "add -m"),
        ("run data=file data.label=y", "needs data.path"),
        ("run data=file data.path=no.csv data.label=y jobs=1", "there is no file 'no.csv'"),
        ("run algo=custom", "needs algo._target_"),
        ("run device=cuda:99", "device=cuda:99 is not available"),
        ("run algo=linucb device=cuda", "linucb has no network"),
        (
            "run algo=neural_ucb algo.covariance=full algo.m=5000 seeds=1",
            "algo.covariance=diagonal",
        ),
        ("tune algo=linucb", "needs values to choose from"),
        ("tune algo=linucb algo.alpha=1,2 first_seed=1000", "are for tuning"),
        ("reproduce figure3", "unknown experiment"),
        ("report nowhere", "there is no folder"),
    ],
)
def test_bad_input_is_refused_by_name_without_a_traceback(bench, words, message):
    error = bench(words, fails=True)
    assert message in error
    assert "Traceback" not in error


@pytest.mark.parametrize("words", ["--help", "list", "run algo.alhpa=1", "reproduce figure9"])
def test_quick_answers_import_nothing_heavy(words):
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bandit_bench", *words.split()],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "bandit_bench.cli" in imported
    assert not imported & {"torch", "numba", "pandas", "scipy", "matplotlib"}


def test_list_names_every_algorithm_data_set_and_experiment(bench):
    listing = bench("list")
    for group in ("algo", "data", "experiment"):
        assert all(f"  {name} " in listing for name in library().files(group))


def test_the_papers_settings_are_the_papers():
    params = settings("protocol=paper").algo.arguments
    paper = {"L": 2, "m": 100, "k": 100, "H": 100, "lam": 1, "alpha": 0.02, "eta": 1e-5}
    assert (paper | {"steps": 1000, "start": 2000, "tolerance": 1e-6}).items() <= params.items()
    assert settings("protocol=paper data=mnist").algo.arguments["L"] == 3


def test_the_preprints_settings_differ_from_the_papers_in_these_alone():
    paper, preprint = (
        settings(f"protocol={name}").algo.arguments for name in ("paper", "preprint")
    )
    changed = {"m": 2000, "k": 2000, "start": 0, "layout": "onehot", "loss": "mean"}
    assert preprint == paper | changed


def test_a_gpu_adds_the_three_trained_algorithms_to_the_preprint():
    cpu, gpu = (jobs_of("preprint", f"data=magic {words}") for words in ("", "device=cuda"))
    added = [(job.algo.name, job.algo.arguments["m"], job.seeds) for job in gpu[len(cpu) :]]
    assert added == [(name, 2000, 3) for name in ("neural_linucb", "neural_linear", "neural_ucb")]


def test_seeds_are_a_count_or_a_list():
    assert settings("seeds=2 first_seed=5").seed_list == [5, 6]
    assert settings("seeds=[3,1,3]").seed_list == [3, 1]


def test_a_sweep_has_hydras_grammar_but_a_path_is_taken_whole():
    assert parse(["algo.m=range(1,3)", "algo.H=auto,5"], True) == {
        "algo.m": [1, 2],
        "algo.H": ["auto", 5],
    }
    assert parse(["data.path=a,b (é) #1=${x}.csv"], True) == {"data.path": ["a,b (é) #1=${x}.csv"]}
    for name in ("a.csv", "b.csv"):
        Path(name).touch()
    assert parse(["data.path=a.csv,b.csv"], True) == {"data.path": ["a.csv", "b.csv"]}


def jobs_of(name, words=""):
    (plan,) = experiments.plans(library(), name, parse(words.split(), True))
    return plan.every_job()


def test_an_override_selects_an_experiments_jobs_or_replaces_their_setting():
    assert {job.protocol for job in jobs_of("figure1", "data=magic")} == {"paper"}
    assert {job.algo.arguments["m"] for job in jobs_of("figure2", "protocol=paper")} == {100, 1000}
    assert len(jobs_of("figure2", "protocol=paper device=cuda")) == 3
    replaced = jobs_of("long", "data=cosine rounds=7")
    assert {(job.data, job.rounds) for job in replaced} == {("cosine", 7)}


def test_every_algorithm_gets_the_same_tuning_budget_in_figure_1():
    (plan,) = experiments.plans(library(), "figure1", {"protocol": ["tuned"]})
    assert [len(grid) for grid in plan.grids] == [6] * 20


def test_every_experiment_has_valid_settings():
    plans = experiments.plans(library(), "all", {})
    assert {plan.experiment for plan in plans if plan.jobs} == set(library().files("experiment"))


def test_every_algorithm_gets_the_same_encoding_by_default():
    online = [
        "algo=linucb",
        "algo=lin_ts",
        "algo=neural_ucb",
        "algo._target_=tests.execution.test_user_code.Fixed",
    ]
    jobs = [
        *map(settings, online),
        *(settings(f"algo={a}_lcb", "offline") for a in ("lin", "kern")),
    ]
    assert [job.encodings for job in jobs] == [{"tables": "bins", "images": "components"}] * 6


def test_the_launchers_words_reach_hydra_as_typed():
    word = "+hydra.launcher.additional_parameters={qos:low,nice:5}"
    assert split_launcher(parse([word, "seeds=1"], True)) == ({"seeds": [1]}, [word])
