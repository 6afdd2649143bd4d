"""Importing this makes a process a worker, or a server that workers are forked from."""

import gc
import os
import signal

signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
gc.set_threshold(100_000)  # imports make many objects and little garbage
os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

from bandit_bench.runner.perform import warm_up  # noqa: E402  # BLAS reads those as it loads

warm_up()
gc.freeze()
