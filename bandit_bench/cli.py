"""The `bandit-bench` command. Heavy imports wait until the settings are known to be good."""

import argparse
import gc
import io
import logging
import os
import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from bandit_bench import __version__, console, machine
from bandit_bench.errors import BenchError, unknown

if TYPE_CHECKING:
    from bandit_bench.config.library import Library
    from bandit_bench.config.plan import Plan

_USAGE = """\
commands:
  run [-m] [key=value ...]      play an online algorithm; -m sweeps over key=a,b,c
  offline [-m] [key=value ...]  learn from a log, simulated or your own; save=FILE keeps the policy
  evaluate policy=P [key=value] a function's, a saved policy's or a column's value on your log
  tune key=a,b,c ...            choose on seeds from 1000 up, then report the winner
  reproduce NAME [key=value]    leaderboard, figure1, worlds or another that `list` names; or all
  report DIR [DIR ...]          plots, tables and a ranking from stored runs; runs nothing
  list                          algorithms, data sets and experiments

examples:
  bandit-bench run algo=neural_linucb data=statlog
  bandit-bench run -m algo=neural_linucb data=statlog algo.m=100,1000
  bandit-bench run algo=linucb data=file data.path=my.csv data.label=outcome
  bandit-bench run data=wheel data.delta=0.7 feedback.delay=50
  bandit-bench run data=rewards data.path=ratings.csv data.rewards=[film1,film2]
  bandit-bench run data=log data.path=log.csv data.action=shown data.reward=clicked
  bandit-bench run algo=custom algo._target_=my_module.MyPolicy data=magic
  bandit-bench offline algo=neuralcb data=statlog behaviour=near_optimal
  bandit-bench offline data=log data.path=log.csv data.action=shown data.reward=clicked
  bandit-bench evaluate policy=mine.rule data.path=log.csv data.action=shown data.reward=clicked
  bandit-bench tune algo=linucb data=magic algo.alpha=0.1,0.3,1
  bandit-bench reproduce figure1 seeds=2 rounds=2000

settings (docs/settings.md has them all):
  algo, data, behaviour         see `bandit-bench list`
  protocol                      tuned (the default), or the papers' own: paper or preprint
  algo.L .m .k                  hidden layers, their width, and the last one's width
  algo.H .eta                   rounds between trainings, and the step size
  algo.lam .alpha .beta         regularisation, optimism and pessimism
  data.encoding                 unit, standard, bins, pixels or components
  data.pay, data.items          noisy rewards on a table, and a file of the arms' features
  data.order .switch            shuffle, file or resample; and rounds between changes of the arms
  algo.window                   the recent rounds that are learned from
  feedback.delay .every         rewards come so many rounds late, and so often
  rounds, seeds, first_seed     how long and how often; seeds may be a list, [0,3]
  jobs, device                  worker processes, and the torch device
  lookahead                     false hands over one context at a time, as in live use
  out, resume                   where runs go, and whether to skip those that are there
"""
_OF_REPORT = ("to", "publish", "only", "rename", "all_versions", "style", "width")
_COMMANDS = ("run", "offline", "evaluate", "tune", "reproduce", "report", "list")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bandit-bench",
        usage="bandit-bench COMMAND [options] [key=value ...]",
        description="A benchmark harness for neural contextual bandits.",
        epilog=_USAGE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", nargs="?", help=argparse.SUPPRESS)
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over key=a,b,c")
    parser.add_argument("--config-dir", metavar="DIR", help="a folder with YAML files of your own")
    report = parser.add_argument_group("options of report")
    report.add_argument(
        "--to", metavar="DEST", type=Path, help="write there, and not to the first DIR"
    )
    report.add_argument(
        "--publish", metavar="DEST", type=Path, help="the same, with a small digest"
    )
    report.add_argument("--only", metavar="KEY=A,B", action="append", help="show only these runs")
    report.add_argument(
        "--rename", metavar="OLD=NEW", action="append", help="an algorithm or data set"
    )
    report.add_argument(
        "--all-versions", action="store_true", help="of your code, not the newest alone"
    )
    report.add_argument("--style", metavar="NAME", help="a Matplotlib style, or its file")
    report.add_argument("--width", metavar="INCHES", type=float, help="of every figure")
    parser.add_argument(
        "--cfg", choices=("job", "hydra", "all"), help="print each job's config, and run nothing"
    )
    parser.add_argument("--resolve", action="store_true", help="as in Hydra; --cfg always does")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def program() -> int:
    """`main`, in a process that does nothing else."""
    os.environ |= machine.ONE_THREAD
    status = main(own_process=True)
    gc.freeze()  # or the interpreter spends a third of a second collecting before it exits
    return status


def main(argv: list[str] | None = None, own_process: bool = False) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = _parser()
    options = parser.parse_intermixed_args(argv)
    if options.command is None:
        parser.print_help()
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label that the terminal cannot show
        sys.stdout.reconfigure(errors="backslashreplace")
    console.speak()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _dispatch(options, argv, own_process)
    except BrokenPipeError:
        return 141  # as under `| head`
    except (BenchError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        again = shlex.join(["bandit-bench", *(w for w in argv if not w.startswith("resume="))])
        hint = f" Finished runs are kept. To do the rest:\n  {again} resume=true"
        print(f"\nStopped.{hint * (options.command != 'report')}", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0


def _dispatch(options: argparse.Namespace, argv: list[str], own_process: bool) -> None:
    command, words = options.command, options.words
    if command not in _COMMANDS:
        raise unknown("command", command, _COMMANDS)
    for name in (name for name in _OF_REPORT if getattr(options, name) and command != "report"):
        raise BenchError(f"--{name.replace('_', '-')} is for `bandit-bench report`")
    if options.cfg and command in ("report", "list", "evaluate"):
        raise BenchError(f"`bandit-bench {command}` has no config for --cfg to print")
    if command == "report":
        _report(options)
        return

    with machine.collector_paused():
        from bandit_bench.config.library import Library

    library = Library(options.config_dir)
    if command == "list":
        print(library.listing())
        return
    if command == "evaluate":
        with machine.collector_paused():
            from bandit_bench.config.overrides import parse
            from bandit_bench.decisions.evaluation import evaluate

        sweep = parse(words, multirun=False)
        evaluate(sweep.pop("policy", [[]])[0], library, sweep, writes=True)
        return
    with machine.collector_paused():
        plans = _plans(library, command, words, options.multirun)
    if options.cfg:
        print("---\n".join(text for plan in plans for text in plan.configs(library, options.cfg)))
        return

    from bandit_bench.commands import carry_out

    # Where the runs went says nothing about them, and may be private.
    recorded = [word for word in argv if not word.startswith(("out=", "resume="))]
    failures = []
    for plan in plans:
        if plan.experiment:
            logging.getLogger(__name__).info(f"== {plan.experiment}: {plan.out} ==")
        try:
            carry_out(plan, library, shlex.join(["bandit-bench", *recorded]), own_process)
        except BenchError as error:
            failures.append(f"{plan.experiment}: {error}" if plan.experiment else str(error))
    if failures:
        raise BenchError("\n".join(failures))


def _report(options: argparse.Namespace) -> None:
    if not options.words:
        raise BenchError("report needs a folder: bandit-bench report DIR [DIR ...]")
    if options.to and options.publish:
        raise BenchError("--to and --publish both name the report's folder: give one")
    from bandit_bench.report.figures import styled
    from bandit_bench.report.folder import report_folders
    from bandit_bench.studies import sections

    with styled(options.style, options.width):
        report_folders(
            [Path(word) for word in options.words],
            sections,
            destination=options.to or options.publish,
            with_digest=bool(options.publish),
            only=options.only or (),
            rename=options.rename or (),
            all_versions=options.all_versions,
        )


def _plans(library: Library, command: str, words: list[str], multirun: bool) -> list[Plan]:
    from bandit_bench.config.overrides import parse

    names = [word for word in words if "=" not in word and command == "reproduce"]
    if command == "reproduce" and len(names) != 1:
        known = ", ".join(library.files("experiment"))
        raise BenchError(f"reproduce takes one name: {known} or all")
    settings = [word for word in words if word not in names]
    sweep = parse(settings, multirun or command in ("tune", "reproduce"))
    library.require(sweep)

    from bandit_bench.config import experiments, plan

    if names:
        return experiments.plans(library, names[0], sweep)
    if command == "tune":
        return [plan.tuning_plan(library, sweep)]
    return [plan.plain_plan(library, "online" if command == "run" else "offline", sweep)]
