"""The verdicts on both papers' claims, as a table and in words."""

import pandas as pd

from bandit_bench.report.groups import Panel, only
from bandit_bench.report.sections import Table
from bandit_bench.studies import neural_linucb, neuralcb, preprint
from bandit_bench.studies.claims import MARGIN, Finding, in_words

_RULES = (
    "A claim holds if the whole 95% interval of the difference, paired by seed, supports it. It "
    "does not hold if the whole interval is against it, and is otherwise undecided. It depends on "
    "the reading if it holds under one reading of the paper and not under another. Comparable and "
    f"no worse mean at most {MARGIN} times the other's regret (for adaptive logs, that or "
    f"{neuralcb.OFFLINE_MARGIN} more sub-optimality). About 13 times means at least "
    f"{neural_linucb.CHEAPER}, on the plain transcriptions. Linear means that learning time grows "
    f"as n to a power of at most {neuralcb.LINEAR}. A published curve is matched if each of its "
    f"points is within the range of our seeds, or within {preprint.CLOSE:.0%} of our mean. One "
    "seed has no range, so it cannot refute that. Only runs on a paper's data, with its settings "
    "and at full length, speak for it. NeuraLCB's slides have no automatic beta, so there only a "
    "fixed one, chosen on tuning seeds, does."
)


def findings(panels: list[Panel]) -> list[Finding]:
    panels = only(panels, lambda group: not group.variant)  # no paper has delay, noise or drift
    found = (
        each for study in (neural_linucb, preprint, neuralcb) for each in study.findings(panels)
    )
    return sorted(found, key=lambda finding: finding.protocol)


def verdicts(panels: list[Panel]) -> pd.DataFrame:
    return pd.DataFrame(
        {"claim": each.claim, "protocol": each.protocol, "data": each.data, "verdict": each.verdict}
        | {"evidence": each.evidence, "speaks for the paper": "yes" if each.speaks else "no"}
        for each in findings(panels)
    )


def found(panels: list[Panel]) -> list[str]:
    return in_words(findings(panels))


VERDICTS = Table(
    "verdicts",
    "Verdicts",
    verdicts,
    lambda o: o.jobs > 1 or "suboptimality" in o.metrics or "preprint" in o.protocols,
    _RULES,
)
