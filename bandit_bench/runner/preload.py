"""Importing this makes a process a worker, or a server that workers are forked from."""

import gc
import os
import signal

from bandit_bench import machine

signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
os.environ |= dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

with machine.collector_paused():
    from bandit_bench.runner.perform import warm_up  # BLAS reads those settings as it loads

    warm_up()
    gc.freeze()
