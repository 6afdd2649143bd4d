import subprocess
import sys
from pathlib import Path

import pytest

from bandit_bench import scratch

KILLED = """
import os
from pathlib import Path
from bandit_bench import scratch
with scratch.folder(Path("o")) as folder, scratch.atomically(Path("o/x")) as partial:
    Path(folder, "table").touch()
    partial.touch()
    os._exit(9)
"""


@pytest.mark.parametrize("words", ["report o", "run algo=uniform rounds=5 seeds=1 out=o"])
def test_the_next_command_removes_a_killed_ones_files_and_spares_a_living_ones(bench, words):
    bench("run algo=uniform rounds=5 seeds=1 out=o")
    subprocess.run([sys.executable, "-c", KILLED], check=False)
    assert len(list(Path("o").glob(".working*"))) == 2
    Path("o/.mine").touch()
    with scratch.atomically(Path("o/living")) as partial:
        partial.touch()
        bench(words)
        assert set(Path("o").glob(".*")) == {partial, Path("o/.mine"), Path("o/.report-files")}
