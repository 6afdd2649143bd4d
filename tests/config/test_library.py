from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hydra
import pytest
from hydra.core.global_hydra import GlobalHydra
from hydra.core.utils import JobRuntime

from bandit_bench.config.library import Library


def folder_with(name, epsilon):
    Path(name, "algo").mkdir(parents=True)
    Path(name, "algo", "mine.yaml").write_text(f"_target_: a.B\nepsilon: {epsilon}\n")
    return name


@pytest.mark.parametrize(
    "name", ["my conf, (é) [1] #2=~", 'it\'s "so"', "a\\'b\\", "${x}", "$y {z}"]
)
def test_a_users_folder_may_have_any_name(name):
    assert Library(folder_with(name, 3)).compose("config", {"algo": "mine"})["algo"]["epsilon"] == 3


def test_threads_each_get_their_own_folders_settings():
    def epsilon(number):
        library = Library(folder_with(f"conf{number}", number))
        return library.compose("config", {"algo": "mine"})["algo"]["epsilon"]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(epsilon, range(8))) == list(range(8))
    assert not GlobalHydra.instance().is_initialized()


def test_a_callers_own_hydra_is_left_as_it_was(tmp_path):
    Path("config.yaml").write_text("theirs: 1\n")
    with hydra.initialize_config_dir(str(tmp_path), "their_job", version_base="1.2"):
        assert Library().compose("config", {"algo": "linucb"})["rounds"] == 15000
        assert hydra.compose("config") == {"theirs": 1}
        assert (str(hydra.version.getbase()), JobRuntime().get("name")) == ("1.2", "their_job")
