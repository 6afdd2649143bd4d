"""Our code against the plain transcriptions and against other libraries, on the same rows."""

import time
from collections.abc import Iterator

from bandit_bench.execution.runs import streams
from bandit_bench.interface import Outcome
from benchmarks.measure import Row, job, loop, outcome, peer, times

_NEURAL = ("statlog", "magic")
_TABULAR = ("statlog", "covertype")
_STANDARD = "linucb data.encoding=standard"  # the peers' inputs, for equal work
_TEXTBOOK = "algo.lam=1 algo.alpha=0.1"  # what every LinUCB gets
# (peer, data sets, our algorithm)
_CONTESTS = [
    ("calvera NeuralLinear", _NEURAL, "neural_linucb"),
    ("calvera NeuralUCB", ("statlog",), "neural_ucb"),
    ("coba LinUCB", _TABULAR, _STANDARD),
    ("contextualbandits LinUCB", (*_TABULAR, "mnist"), _STANDARD),
    ("vowpalwabbit SquareCB, public API", _TABULAR, _STANDARD),
    ("vowpalwabbit SquareCB, private calls", _TABULAR, _STANDARD),
    ("mabwiser LinUCB", ("statlog",), _STANDARD),
]
_BASELINES = {
    "BootstrappedTS, five LightGBM models an arm": "tree_ts",
    "PartitionedTS, one tree an arm": "tree_ts",
    "BootstrappedTS, five networks an arm": "bootstrap",
    "LogisticTS": "logistic_ts",
}


def transcriptions() -> Iterator[Row]:
    # On MNIST the transcription takes minutes. Both sides play a stretch with the same share of
    # training epochs as a whole run: 13 in 15.
    short = "rounds=1501 algo.start=300"
    for protocol, data, words in (
        ("paper", "statlog", ""),
        ("paper", "mnist", short),
        ("tuned", "statlog", ""),
        ("tuned", "mnist", ""),
    ):
        words = f"algo=neural_linucb protocol={protocol} data={data} {words}"
        fast, plain = loop(words), loop(f"{words} implementation=plain")
        yield {
            "protocol": protocol,
            "data": data,
            "rounds": f"{job(words).settings.rounds:,}",
            "training steps, ours / plain": f"{fast['train_steps']:,} / {plain['train_steps']:,}",
            "ours, s": f"{fast['seconds']:.2f}",
            "plain, s": f"{plain['seconds']:.1f}",
            "faster by": times(plain["seconds"], fast["seconds"]),
        }


def latency() -> Iterator[Row]:
    for protocol in ("paper", "tuned"):
        words = f"algo=neural_linucb data=mnist protocol={protocol} lookahead=false rounds=2000"
        fast, plain = loop(words), loop(f"{words} implementation=plain")
        row = {"protocol": protocol}
        for name, key in (("median", "select_median_seconds"), ("99th", "select_p99_seconds")):
            row[f"ours, {name}"] = f"{1e6 * fast[key]:,.0f} µs"
            row[f"plain, {name}"] = f"{1e6 * plain[key]:,.0f} µs"
        yield row | {
            "median faster by": times(*(m["select_median_seconds"] for m in (plain, fast)))
        }


def peers() -> Iterator[Row]:
    for name, data_sets, algo in _CONTESTS:
        for data in data_sets:
            # A network keeps its default encoding, which is wider and so slower.
            rows, same = f"algo={_STANDARD} {_TEXTBOOK} data={data}", algo == _STANDARD
            theirs, (ours, steps) = _in_turns(
                name, rows, rows if same else f"algo={algo} data={data}"
            )
            row = {
                "peer": name,
                "data": data,
                "its seconds": f"{theirs['seconds']:.2f}",
                "its regret": f"{theirs['regret']:,}",
                "ours": algo.split()[0],
                "our seconds": f"{ours['seconds']:.3f}",
                "our regret": f"{ours['regret']:,.0f}",
                "faster by": times(theirs["seconds"], ours["seconds"]),
            }
            if name.startswith("mabwiser"):
                agreed = int((steps["arm"] == theirs["arms"]).sum())
                row["note"] = f"same arm in {agreed:,} of {len(steps['arm']):,} rounds"
            elif same:
                row["note"] = (
                    f"our defaults: {_in_brief(loop(f'algo=linucb data={data}', repeats=3))}"
                )
            else:
                row["note"] = f"steps: its {theirs['steps']:,}, our {ours['train_steps']:,}"
            yield row


def baselines() -> Iterator[Row]:
    for name, algo in _BASELINES.items():
        for data in _NEURAL[: 1 if algo == "bootstrap" else None]:  # its peer takes minutes
            words = f"algo={algo} data={data} rounds=10000"
            theirs, (ours, _) = _in_turns(
                name,
                f"algo=linucb data={data} rounds=10000 data.encoding=standard",
                f"{words} data.encoding=standard",
            )
            yield {
                "contextualbandits": name,
                "data": data,
                "its seconds": f"{theirs['seconds']:.2f}",
                "its regret": f"{theirs['regret']:,}",
                "ours": algo,
                "our seconds": f"{ours['seconds']:.3f}",
                "our regret": f"{ours['regret']:,.0f}",
                "faster by": times(theirs["seconds"], ours["seconds"]),
                "on our default encoding": _in_brief(loop(words)),
            }


def _in_turns(name: str, rows: str, words: str) -> tuple[Row, Outcome]:
    """The peer's run and then ours, since a shared host's speed drifts within seconds. Of nine
    such turns, or those that start within a minute, the one with the median ratio."""
    turns: list[tuple[Row, Outcome]] = []
    began = time.perf_counter()
    while len(turns) < 9 and time.perf_counter() - began < 60:
        turns.append((_peer(name, rows), outcome(words)))
    turns.sort(key=lambda turn: turn[0]["seconds"] / turn[1][0]["seconds"])
    return turns[(len(turns) - 1) // 2]


def _in_brief(measures: Row) -> str:
    return f"{measures['seconds']:.2f} s, regret {measures['regret']:,.0f}"


def _peer(name: str, words: str) -> Row:
    planned = job(words)
    bandit = planned.settings.world.draw(planned.settings.rounds, streams(0)[0])
    alpha = planned.settings.algo.arguments["alpha"]
    rows = {"x": bandit.contexts[:], "y": bandit.best, "arms": bandit.arms, "alpha": alpha}
    return peer("peer_loops.py", name, **rows)
