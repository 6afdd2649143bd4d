"""From a log to a decision: a policy that answers for a user's own rows, its file and its value."""
