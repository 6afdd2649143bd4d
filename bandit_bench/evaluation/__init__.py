"""Where a policy meets a world: the online loop, the offline loop, and estimates of value."""
