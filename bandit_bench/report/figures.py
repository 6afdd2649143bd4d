"""The style that every figure shares, and its files."""

import io
import logging
import re
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.backends import backend_agg, backend_pdf  # noqa: F401  # not left to the last moment
from matplotlib.figure import Figure

log = logging.getLogger(__name__)

SUFFIXES = ("png", "pdf")
_STYLE: Any = {
    "text.parse_math": False,  # a user's $ is a dollar sign
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def render(draw: Callable[[], Figure], stem: str) -> dict[str, bytes]:
    """The contents of stem.png and stem.pdf."""
    files = {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        figure = draw()
        for suffix, metadata in zip(SUFFIXES, (None, {"CreationDate": None}), strict=True):
            figure.savefig(content := io.BytesIO(), format=suffix, dpi=150, metadata=metadata)
            files[f"{stem}.{suffix}"] = content.getvalue()
            figure.set_layout_engine("none")  # laying out is half the cost, and is done
    codes = re.findall(r"Glyph (\d+) ", " ".join(str(each.message) for each in caught))
    if lacking := "".join(chr(int(code)) for code in dict.fromkeys(codes)):
        log.warning(
            f"warning: the plot's font lacks {lacking!r}, so {stem}.png shows boxes there. Name a "
            "font that has them as font.family in a matplotlibrc file"
        )
    return files
