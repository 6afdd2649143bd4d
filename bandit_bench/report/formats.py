"""Writes a table as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from collections.abc import Iterable

import pandas as pd

_LATEX = str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
    }
    | {character: f"\\{character}" for character in "&%$#_{}"}
)


class Bold(str):
    """A cell that Markdown and LaTeX set in bold."""


def as_csv(frame: pd.DataFrame) -> str:
    def defused(cell: object) -> object:
        """A spreadsheet would run text that starts like a formula. A signed number is safe."""
        risky = isinstance(cell, str) and re.match(r"[=@\t\r]|[-+](?![\d.,± ]+$)", cell)
        return f"'{cell}" if risky else cell

    texts = frame.select_dtypes(exclude=["number", "bool"]).map(defused)
    safe = frame.assign(**dict(texts.items())).rename(columns=defused)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def markdown_text(text: object) -> str:
    one_line = " ".join(str(text).split())
    return re.sub(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line)


def as_markdown(frame: pd.DataFrame) -> str:
    bold = frame.map(lambda cell: isinstance(cell, Bold))
    safe = _texts(frame).map(markdown_text)
    safe = safe.mask(bold, "**" + safe + "**").rename(columns=markdown_text)
    return str(safe.to_markdown(index=False, disable_numparse=True))


def as_latex(frame: pd.DataFrame) -> str:
    """For the booktabs package."""

    def row(cells: Iterable[object]) -> str:
        return " & ".join(map(_latex_cell, cells)) + r" \\"

    body = [row(cells) for cells in frame.astype(object).where(frame.notna(), "").to_numpy()]
    begin = rf"\begin{{tabular}}{{{'l' * frame.shape[1]}}}"
    lines = [begin, r"\toprule", row(frame), r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _latex_cell(cell: object) -> str:
    text = str(cell).translate(_LATEX)
    return rf"\textbf{{{text}}}" if isinstance(cell, Bold) else text


def as_terminal(frame: pd.DataFrame) -> str:
    return str(_texts(frame).to_markdown(index=False, tablefmt="simple", disable_numparse=True))


FORMATS = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


def as_file(frame: pd.DataFrame, name: str) -> bytes:
    return (FORMATS[name.rpartition(".")[2]](frame).rstrip("\n") + "\n").encode()


def _texts(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(object).where(frame.notna(), "").map(str)
