"""Open Bandit Pipeline's estimates for a saved log. This runs in the peers' own environment."""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from obp import ope
from sklearn.linear_model import LogisticRegression


def main(name: str, inputs: str, result: str) -> None:
    warnings.simplefilter("ignore")
    log = dict(np.load(inputs))
    rows, arms = log["predicted"].shape
    chances = np.eye(arms)[log["plan"]][:, :, None]
    feedback = {
        "action": log["arms"],
        "reward": log["rewards"],
        "pscore": log["p"],
        "position": None,
    }
    estimators = [
        ope.DirectMethod(),
        ope.InverseProbabilityWeighting(),
        ope.SelfNormalizedInverseProbabilityWeighting(),
        ope.SelfNormalizedDoublyRobust(),
    ]

    def estimates(predicted: np.ndarray, began: float) -> dict[str, float]:
        evaluation = ope.OffPolicyEvaluation(feedback | {"n_rounds": rows}, estimators)
        values = evaluation.estimate_policy_values(chances, predicted)
        evaluation.estimate_intervals(chances, predicted, random_state=0)
        return values | {"seconds": time.perf_counter() - began}

    given = estimates(log["predicted"][:, :, None], time.perf_counter())
    began, model = time.perf_counter(), ope.RegressionModel(LogisticRegression(), arms)
    predicted = model.fit_predict(log["x"], log["arms"], log["rewards"], n_folds=3, random_state=0)
    Path(result).write_text(json.dumps({"given": given, "whole": estimates(predicted, began)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
