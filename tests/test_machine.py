import numba
import psutil
import pytest

from bandit_bench import machine
from bandit_bench.engine.compiled import compiled
from bandit_bench.errors import BenchError

MIB = 2**20


@pytest.fixture(autouse=True)
def cgroups(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    for name in ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 64 * MIB}),
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 64 * MIB}),
        ("0::/job/step", {"job/step/memory.max": 64 * MIB, "job/memory.max": 99 * MIB}),
        ("4:memory:/seen/from/the/host\n0::/", {"memory/memory.limit_in_bytes": 64 * MIB}),
        (
            "5:cpu,cpuacct:/\n4:memory:/a:b/c",
            {
                "memory/a:b/c/memory.limit_in_bytes": 2**63 - 4096,
                "memory/a:b/memory.limit_in_bytes": 64 * MIB,
            },
        ),
    ],
)
def test_the_guard_respects_the_tightest_cgroup(cgroups, membership, files):
    for name, content in (files | {"membership": membership}).items():
        (cgroups / name).parent.mkdir(parents=True, exist_ok=True)
        (cgroups / name).write_text(f"{content}\n")
    machine.require_memory(32 * MIB, "it", "")
    with pytest.raises(BenchError, match="it would take"):
        machine.require_memory(33 * MIB, "it", "")


@pytest.mark.parametrize(
    ("variables", "limit"),
    [
        ({}, psutil.virtual_memory().total),
        ({"SLURM_MEM_PER_NODE": "0"}, psutil.virtual_memory().total),
        ({"SLURM_MEM_PER_NODE": "100", "SLURM_CPUS_ON_NODE": "3"}, 100 * MIB),
        ({"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "3"}, 300 * MIB),
    ],
    ids=["no job", "the whole node", "per node", "per CPU"],
)
def test_memory_follows_what_slurm_gave(monkeypatch, variables, limit):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert machine.memory() == limit


def test_code_is_compiled_where_no_cache_can_be_written(monkeypatch):
    def read_only(*_, **__):
        raise PermissionError

    def double(x):
        return 2 * x

    before = numba.config.CACHE_DIR
    monkeypatch.setattr("os.makedirs", read_only)
    assert compiled(double)(4) == 8
    assert before == numba.config.CACHE_DIR
