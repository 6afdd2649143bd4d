"""The errors that reach a user as a message, without a traceback of ours."""

import difflib
from collections.abc import Iterable


class BenchError(Exception):
    """Something that the user can put right. The message names the cause."""


class SettingError(BenchError):
    """The message starts with a setting's name, so that its group can be put before it."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> BenchError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(valid)
    folded = {candidate.casefold(): candidate for candidate in names}
    nearest = difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=0.5)
    hint = f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
    choices = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return BenchError(f"unknown {kind} {name!r}.{hint} Choose from: {choices}")
