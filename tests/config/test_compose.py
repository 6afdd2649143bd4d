from pathlib import Path

import pytest
import yaml

from tests.problems import settings

OTHER = "bandit_bench.algorithms.lin_ts.LinTS"


@pytest.fixture
def printed(bench):
    return lambda words: list(yaml.safe_load_all(bench(f"{words} --cfg job")))


def write(name, text):
    Path("conf", name).parent.mkdir(parents=True, exist_ok=True)
    Path("conf", name).write_text(text)


def test_a_setting_may_refer_to_another():
    arguments = settings("algo.k=${algo.m} algo.m=30 algo.start=${rounds} rounds=7").algo.arguments
    assert (arguments["k"], arguments["start"]) == (30, 7)


def test_cfg_prints_each_jobs_values_and_runs_nothing(printed):
    first, second = printed("run -m protocol=paper,tuned data=mnist algo.k=${algo.L}")
    assert (first["algo"]["k"], first["algo"]["alpha"], first["data"]["id"]) == (3, 0.02, 554)
    assert (second["algo"]["k"], second["algo"]["alpha"], second["rounds"]) == (2, 0.17, 15_000)
    assert printed("offline")[0]["algo"]["name"] == "neuralcb"
    assert len(printed("tune algo=linucb algo.alpha=1,2,3")) == 3
    assert not list(Path().iterdir())


def test_cfg_prints_hydras_own_settings(bench):
    config = yaml.safe_load(bench("run hydra/launcher=submitit_slurm --cfg hydra"))
    assert config["hydra"]["launcher"]["timeout_min"] == 60


def test_a_users_files_extend_ours_and_words_override_them(printed):
    write("algo/wide.yaml", "defaults: [neural_linucb, _self_]\nname: wide\nm: 50\nk: ${.m}")
    write("data/small.yaml", "defaults: [cosine, _self_]\nname: small\narms: 3")
    write("protocol/deep.yaml", "defaults: [paper, _self_]\nnetwork: {L: 5}")
    (config,) = printed("run --config-dir conf algo=wide data=small protocol=deep algo.m=60")
    assert [config["algo"][key] for key in ("m", "k", "L", "alpha")] == [60, 60, 5, 0.02]
    assert (config["data"]["arms"], config["data"]["noise"]) == (3, 0.1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("algo.k=${algo.n}", "algo.k: Interpolation key 'algo.n' not found"),
        ("algo.k=${algo.k}", "algo.k: "),
        ("algo.k=${algo.init}", "algo.k=he is not valid"),
        ("data.id=3", "unknown setting for data=statlog"),
        ("data=cosine algo.layout=heads", "where each arm has its own context"),
        ("--config-dir conf data=kind", "needs data._target_"),
        ("--config-dir conf protocol=typo", "must be 'unit'"),
        (f"algo=linucb algo._target_={OTHER} implementation=plain", "has no transcription"),
        ("--config-dir conf protocol=old", "needs a line like encoding"),
    ],
)
def test_a_config_that_cannot_be_composed_is_refused_by_name(bench, words, message):
    write("data/kind.yaml", "name: mine\nkind: file")
    write("protocol/typo.yaml", "defaults: [tuned, _self_]\nencoding: {tables: bin}")
    write("protocol/old.yaml", "name: tuned\nencoding: {network: {tables: bins}}")
    assert message in bench(f"run {words}", fails=True)
