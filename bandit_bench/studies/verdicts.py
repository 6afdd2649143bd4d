"""The table of verdicts on both papers' claims."""

import pandas as pd

from bandit_bench.report.groups import Panel, grouped
from bandit_bench.report.sections import Table
from bandit_bench.studies import neural_linucb, neuralcb
from bandit_bench.studies.claims import MARGIN, Finding
from bandit_bench.studies.neural_linucb import CHEAPER
from bandit_bench.studies.neuralcb import LINEAR, OFFLINE_MARGIN

_PAPER_ROUNDS = 15_000
_RULES = (
    "A claim holds if the whole 95% interval of the paired difference supports it, does not hold "
    "if the whole interval is against it, and is otherwise undecided. Comparable and no worse mean "
    f"at most {MARGIN:.0%} more regret (for adaptive logs, {MARGIN:.0%} or {OFFLINE_MARGIN} more "
    f"sub-optimality). About 13 times means at least {CHEAPER}, on the plain transcriptions. "
    f"Linear means that learning time grows as n to a power of at most {LINEAR}. Only runs under "
    "protocol=paper, at full length, speak for a paper."
)


def verdicts(panels: list[Panel]) -> pd.DataFrame:
    found = [
        (panel.title, finding)
        for panel in panels
        for groups in grouped(panel.groups, lambda group: (group.protocol, group.rounds))
        for finding in (neural_linucb if panel.metric == "regret" else neuralcb).findings(groups)
    ]
    found += neuralcb.on_adaptive_logs(panels)
    found.sort(key=lambda pair: pair[1].group.protocol)
    return pd.DataFrame(
        {
            "claim": finding.claim,
            "protocol": finding.group.protocol,
            "data": title,
            "verdict": finding.verdict,
            "evidence": finding.evidence,
            "speaks for the paper": "yes" if _speaks(finding) else "no",
        }
        for title, finding in found
    )


def _speaks(finding: Finding) -> bool:
    group = finding.group
    full = group.rounds >= _PAPER_ROUNDS or group.header.config["implementation"] == "plain"
    offline_full = group.metric == "suboptimality" and group.rounds >= 6_000  # Mushroom's log
    return group.protocol == "paper" and (full or offline_full)


VERDICTS = Table(
    "verdicts",
    "Verdicts",
    verdicts,
    lambda outline: outline.jobs > 1 or "suboptimality" in outline.metrics,
    _RULES,
)
