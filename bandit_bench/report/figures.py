"""The style that every figure shares, and its files."""

import contextlib
import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends import backend_agg, backend_pdf  # noqa: F401  # not left to the last moment
from matplotlib.figure import Figure

from bandit_bench.errors import BenchError, unknown

log = logging.getLogger(__name__)

SUFFIXES = ("png", "pdf")
_PLAIN_TEXT = {"text.parse_math": False, "text.usetex": False}  # a user's $ is a dollar sign
_STYLE = {  # wherever the user's own style is silent
    "font.size": 9,
    "axes.titlesize": "large",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": "small",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
}


def _is_set(key: Any) -> bool:
    return bool(matplotlib.rcParams[key] != matplotlib.rcParamsDefault[key])


@contextlib.contextmanager
def styled(style: str | None, width: float | None) -> Iterator[None]:
    """A Matplotlib style's name or file, and a width in inches, for the figures within."""
    import matplotlib.style

    if width is not None and not 2 <= width <= 50:
        raise BenchError(f"--width {width:g} must be from 2 to 50 inches")
    if style and style not in matplotlib.style.available and not Path(style).is_file():
        raise unknown("Matplotlib style or file for --style:", style, matplotlib.style.available)
    size: Any = {"figure.figsize": (width, 1)} if width else {}  # only its width is used
    with matplotlib.style.context([*filter(None, [style]), size]):
        yield


def _width() -> float | None:
    return matplotlib.rcParams["figure.figsize"][0] if _is_set("figure.figsize") else None


def panel_columns(wanted: int) -> int:
    """As many of them as the user's width has room for."""
    return wanted if (width := _width()) is None else max(1, min(wanted, int(width / 2.2)))


def sized(width: float, height: float, squeeze: bool = True) -> Figure:
    """A figure of this size, or of the user's width. Lines of text cannot be `squeeze`d."""
    scale = (_width() or width) / width
    return Figure(
        (width * scale, height * (max(scale, 0.7) if squeeze else 1)), layout="constrained"
    )


def render(draw: Callable[[], Figure], stem: str) -> dict[str, bytes]:
    """The contents of stem.png and stem.pdf."""
    files = {}
    style: Any = {key: value for key, value in _STYLE.items() if not _is_set(key)} | _PLAIN_TEXT
    with matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        figure = draw()
        for suffix, metadata in zip(SUFFIXES, (None, {"CreationDate": None}), strict=True):
            figure.savefig(content := io.BytesIO(), format=suffix, metadata=metadata)
            files[f"{stem}.{suffix}"] = content.getvalue()
            figure.set_layout_engine("none")  # laying out is half the cost, and is done
    codes = re.findall(r"Glyph (\d+) ", " ".join(str(each.message) for each in caught))
    if lacking := "".join(chr(int(code)) for code in dict.fromkeys(codes)):
        log.warning(
            f"warning: the plot's font lacks {lacking!r}, so {stem}.png shows boxes there. Name a "
            "font that has them as font.family in a matplotlibrc file"
        )
    return files
