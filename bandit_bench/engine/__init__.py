"""Private: the arithmetic under the parts, and every trick that makes it fast.

Its modules load on first use, because Numba and SciPy take most of a second to import, and
checking a command's settings needs the parts but none of this.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bandit_bench.engine import anchored as anchored
    from bandit_bench.engine import backend as backend
    from bandit_bench.engine import evidence as evidence
    from bandit_bench.engine import gradients as gradients
    from bandit_bench.engine import history as history
    from bandit_bench.engine import kernels as kernels
    from bandit_bench.engine import leaves as leaves
    from bandit_bench.engine import losses as losses
    from bandit_bench.engine import mlp as mlp
    from bandit_bench.engine import module as module
    from bandit_bench.engine import optimisers as optimisers
    from bandit_bench.engine import products as products
    from bandit_bench.engine import ridge as ridge
    from bandit_bench.engine import rounds as rounds
    from bandit_bench.engine import trainer as trainer
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
