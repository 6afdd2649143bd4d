"""A job is one setting, and a run is one seed of a job. This performs runs, and stores them."""
