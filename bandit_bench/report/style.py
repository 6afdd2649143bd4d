"""Names, order and colours, the same in every figure and table."""

import zlib

# Okabe and Ito's and Paul Tol's colour-blind-safe palettes.
_ALGORITHMS = {
    "uniform": ("Uniform", "#BBBBBB"),
    "linucb": ("LinUCB", "#0072B2"),
    "lin_ts": ("LinTS", "#56B4E9"),
    "lin_lcb": ("LinLCB", "#0072B2"),
    "kern_lcb": ("KernLCB", "#56B4E9"),
    "cloning": ("Cloning", "#009E73"),
    "neural_greedy": ("Neural greedy", "#666666"),
    "squarecb": ("SquareCB", "#999933"),
    "neural_linear": ("Neural-Linear", "#009E73"),
    "neural_ucb": ("NeuralUCB", "#E69F00"),
    "neural_ts": ("NeuralTS", "#CC79A7"),
    "neural_linucb": ("Neural-LinUCB", "#D55E00"),
    "neural_lin_lcb": ("Neural-LinLCB", "#E69F00"),
    "neuralcb": ("NeuraLCB", "#882255"),
}
_OTHER_COLOURS = ("#000000", "#332288", "#117733", "#AA4499", "#44AA99")
_DATA = {
    "statlog": "Statlog",
    "magic": "Magic",
    "covertype": "Covertype",
    "mnist": "MNIST",
    "mushroom": "Mushroom",
    "adult": "Adult",
}
_ORDER = ["", "near_optimal", "adaptive", *_DATA, *_ALGORITHMS]

METRICS = {"regret": "cumulative regret", "suboptimality": "sub-optimality", "value": "value"}


def algorithm_name(name: str) -> str:
    return _ALGORITHMS[name][0] if name in _ALGORITHMS else name


def data_name(name: str) -> str:
    return _DATA.get(name, name)


def colour(name: str) -> str:
    if name in _ALGORITHMS:
        return _ALGORITHMS[name][1]
    return _OTHER_COLOURS[zlib.crc32(name.encode()) % len(_OTHER_COLOURS)]


def rank(name: str) -> tuple[int, str]:
    return (_ORDER.index(name) if name in _ORDER else len(_ORDER)), name
