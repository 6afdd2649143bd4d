"""Plain PyTorch transcriptions: one round at a time, with autograd and explicit inverses.

They are the tests' oracles, and what `implementation=plain` runs to time the algorithms as the
papers wrote them. They share no code with what they check: only the settings' values, and the
order in which random numbers are drawn. As in the papers, `select` and `update` must alternate.
"""
