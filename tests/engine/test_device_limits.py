"""What a GPU needs of us, checked against stand-ins for torch's calls."""

import contextlib
import gc
from unittest.mock import MagicMock

import pytest
import torch

from bandit_bench.engine import torch_backend
from bandit_bench.engine.torch_backend import TorchBackend
from bandit_bench.errors import BenchError


@pytest.fixture(autouse=True)
def _every_device_opens(monkeypatch):
    monkeypatch.setattr(torch_backend, "open_device", torch.device)


def test_each_card_captures_on_its_own_stream_with_the_collector_paused(monkeypatch):
    cuda, collecting = MagicMock(), []
    cuda.Stream = lambda card: f"stream {card}"
    cuda.device = lambda device: contextlib.nullcontext(
        cuda.current_device.configure_mock(return_value=device.index)
    )
    backends = [TorchBackend(f"cuda:{card}", "float32") for card in (0, 1)]
    monkeypatch.setattr(torch, "cuda", cuda)
    for backend in backends:
        step = backend.repeated(lambda _: collecting.append(gc.isenabled()))
        step(torch.zeros(2))
        step(torch.zeros(2))
    torch_backend._capture_stream.cache_clear()
    assert [call.kwargs["stream"] for call in cuda.graph.call_args_list] == ["stream 0", "stream 1"]
    assert collecting == [True, False, True, False]


@pytest.mark.parametrize(("triton", "compiler"), [(True, True), (True, False), (False, True)])
def test_a_wide_layer_is_compiled_only_with_triton_and_a_c_compiler(monkeypatch, triton, compiler):
    backend = TorchBackend("cuda", "float32")
    monkeypatch.setattr(torch, "compile", lambda *_, **__: "compiled")
    monkeypatch.setattr("importlib.util.find_spec", lambda _: triton)
    monkeypatch.setattr("shutil.which", lambda _: compiler)
    expected = "compiled" if triton and compiler else "formula"
    assert backend.elementwise("formula", "loop", 10**8) == expected


def test_float64_on_apples_gpu_is_refused_by_name():
    with pytest.raises(BenchError, match=r"algo\.dtype=float32"):
        TorchBackend("mps", "float64")
