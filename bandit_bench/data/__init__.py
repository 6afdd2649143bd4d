"""Tables: where they come from, what their columns are, and how a policy is shown them."""
