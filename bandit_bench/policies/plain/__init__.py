"""Plain PyTorch transcriptions: one round at a time, with autograd and explicit inverses.

They are the tests' oracles, and what `implementation=plain` runs to time the algorithms as the
papers wrote them. They share with the fast code only its random draws and its settings.
"""
