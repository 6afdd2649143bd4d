import functools
import importlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import bandit_bench
from bandit_bench.execution.identity import describe, source_hash

POLICY = '''
class P:
    """{words}"""
    def __init__(self, problem, rng): pass  # {words}
    def update(self, *_): pass
    def select(self, context):
        return {arm}
'''


@pytest.fixture(autouse=True)
def _no_bytecode(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(".")


def test_a_class_that_a_yaml_file_names_is_resumed_only_while_its_code_is_the_same(
    bench, monkeypatch
):
    Path("conf/algo").mkdir(parents=True)
    Path("conf/algo/mine.yaml").write_text("online: {target: in_yaml.P, model: linear}")
    resumed = []
    for arm, words in ((0, "first"), (0, "reworded"), (1, "reworded")):
        Path("in_yaml.py").write_text(POLICY.format(arm=arm, words=words))
        monkeypatch.delitem(sys.modules, "in_yaml", raising=False)
        output = bench("run --config-dir conf algo=mine data=magic rounds=99 seeds=1 resume=true")
        resumed.append("1 runs are done" in output)
    assert resumed == [False, True, False]
    assert bandit_bench.load_results("results/runs").regret.sum() == 99


@pytest.mark.parametrize(
    ("folder", "line", "edited"),
    [
        (".", "from . import part", "top/part.py"),
        (".", "import top.inner.part", "top/inner/part.py"),
        (".", "", "top/__init__.py"),
        (".", "from far import ARM", "../elsewhere/far.py"),
        ("site-packages", "from top.part import ARM", "top/part.py"),
    ],
)
def test_all_that_a_users_module_imports_counts(monkeypatch, tmp_path, folder, line, edited):
    root = tmp_path / "project" / folder
    for path in (root / "top" / "inner", root.parent / "elsewhere"):
        path.mkdir(parents=True)
    for path in (root, root.parent / "elsewhere"):
        monkeypatch.syspath_prepend(path)
    (root / "top" / "main.py").write_text(f"{line}\nclass P: pass")
    hashes = []
    for text in ("ARM = 0", '"""Words."""\n\nARM = 0  # more', "ARM = 1"):
        (root / edited).write_text(text)
        for name in [name for name in sys.modules if name.split(".")[0] in ("top", "far")]:
            del sys.modules[name]
        importlib.invalidate_caches()
        hashes.append(source_hash([importlib.import_module("top.main").P]))
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize("wrap", [lambda p: p, functools.partial, lambda p: lambda *a: p(*a)])
def test_a_notebooks_code_counts_with_the_values_that_it_reads(wrap):
    def hashed(arm, words, offset):
        cell = {"__name__": "notebook", "OFFSET": offset}
        exec(POLICY.format(arm=f"{arm} + OFFSET", words=words), cell)
        return source_hash([wrap(cell["P"])])

    assert hashed(0, "a", 0) == hashed(0, "b\n#", 0)
    assert len({hashed(0, "a", 0), hashed(1, "a", 0), hashed(0, "a", 1)}) == 3


def test_a_notebooks_annotated_class_is_the_same_wherever_it_stands_and_once_it_is_inspected():
    def made(above, default=1):
        cell = {"__name__": "notebook"}
        exec(f"{above}class P:\n    'Words{len(above)}'\n    size: int = {default}", cell)
        return cell["P"]

    inspected = made("")
    assert inspected.__annotations__ == {"size": int}
    hashes = [source_hash([each]) for each in (made(""), made("\n\n"), inspected, made("", 2))]
    assert hashes[0] == hashes[1] == hashes[2] != hashes[3]


def test_a_torch_module_is_known_by_its_weights():
    def made(seed):
        torch.manual_seed(seed)
        return describe(torch.nn.Sequential(torch.nn.Linear(2, 2)))

    assert made(0) == made(0) != made(1)


def test_our_own_comments_do_not_count_and_our_code_does(root):
    shutil.copytree(root / "bandit_bench", "bandit_bench", ignore=lambda *_: ["shipped"])
    script = f"from {source_hash.__module__} import source_hash; print(source_hash([]))"
    file, hashes = Path("bandit_bench/errors.py"), []
    for old, new in (("reach a user", "get to a user"), ("cutoff=0.5", "cutoff=0.6")):
        file.write_text(file.read_text().replace(old, new) + "# a remark\n")
        hashes.append(subprocess.check_output([sys.executable, "-c", script], text=True).strip())
    assert source_hash([]) == hashes[0] != hashes[1]
