"""Importing this makes a process a worker, or a server that workers are forked from."""

import gc
import os
import signal

from bandit_bench import machine

signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
os.environ |= machine.ONE_THREAD

with machine.collector_paused():
    import numpy as np

    from bandit_bench.engine import gradients, kernels, trainer  # noqa: F401
    from bandit_bench.execution import runs  # noqa: F401
    from bandit_bench.parts import Estimate

    # Numba's first call takes a quarter of a second, which an idle worker can spend early.
    Estimate(np.arange(2.0), np.ones(2)).best(np.random.default_rng(0), 0.0)
    gc.freeze()
