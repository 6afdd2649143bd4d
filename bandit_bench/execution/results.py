"""What came of some runs."""

from collections import defaultdict
from dataclasses import dataclass, field

from bandit_bench.execution.store import Header, Run


@dataclass
class Results:
    runs: list[Run] = field(default_factory=list)  # thinned
    failures: list[tuple[Header, str]] = field(default_factory=list)

    def add(self, other: Results) -> None:
        self.runs += other.runs
        self.failures += other.failures

    def account_of_failures(self) -> str:
        """Every failed job by name, with its seeds and the cause in the first of them."""
        by_job = defaultdict(list)
        for header, cause in sorted(self.failures, key=lambda failure: failure[0].seed):
            by_job[header.group].append((header, cause))
        lines = [f"{len(self.failures)} of {len(self.failures) + len(self.runs)} runs failed"]
        for failures in by_job.values():
            header, config = failures[0][0], failures[0][0].config
            words = [f"{key}={config[key]['name']}" for key in ("algo", "data")]
            words += [f"protocol={config['protocol']}"]
            words += [f"{key}={value}" for key, value in header.about["changed"].items()]
            seeds = ", ".join(str(each.seed) for each, _ in failures)
            causes = list(dict.fromkeys(cause for _, cause in failures))
            lines.append(f"{' '.join(words)} (seeds {seeds}): {causes[0]}")
            lines += [f"  and: {cause.splitlines()[-1]}" for cause in causes[1:3]]
        return "\n".join(lines)
