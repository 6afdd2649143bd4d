"""The limits that docs/data.md and docs/settings.md state."""

MAX_ARMS = 1_000
MAX_FEATURES = 20_000  # after encoding
MAX_ROUNDS = 100_000_000
MAX_SEEDS = 100_000
MAX_JOBS = 10_000
FIRST_TUNING_SEED = 1000
