import os
import sys
from pathlib import Path

import pandas as pd

from bandit_bench.execution.provenance import environment
from bandit_bench.report.formats import as_markdown
from benchmarks import against, estimators, scaling, survey, worlds

PAGE = Path(__file__).resolve().parents[2] / "docs" / "speed.md"
SECTIONS = {
    "transcriptions": against.transcriptions,
    "peers": against.peers,
    "baselines": against.baselines,
    "replay": worlds.replay,
    "estimators": estimators.estimators,
    "worlds": worlds.worlds,
    "latency": against.latency,
    "growth": scaling.growth,
    "survey": survey.survey,
    "overheads": scaling.overheads,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - SECTIONS.keys():
        sys.exit(f"error: no section {', '.join(unknown)}; choose from {', '.join(SECTIONS)}")
    for name in names or SECTIONS:
        table = as_markdown(pd.DataFrame(SECTIONS[name]()))
        where = f"{environment('cpu')['hardware']}, {os.cpu_count()} cores"
        text = f"{table}\n\n`scripts/benchmark {name}` on {where}."
        print(f"\n{text}\n", flush=True)
        before, marker, rest = PAGE.read_text("utf-8").partition(f"<!-- {name} -->\n")
        if marker:  # the others are only printed
            after = rest[rest.index("<!-- end -->") :]
            PAGE.write_text(f"{before}{marker}{text}\n{after}", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
