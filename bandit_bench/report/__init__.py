"""Statistics, figures, tables and verdicts. This reads the store and nothing else."""
