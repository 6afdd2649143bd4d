import ast

import pytest

# A folder, and all that it may import of the package besides the files at its top.
ALLOWED = {
    "engine": "",
    "parts": "engine",
    "algorithms": "parts engine",
    "data": "",
    "worlds": "data",
    "evaluation": "worlds algorithms parts engine",
    "config": "evaluation worlds data parts",
    "execution": "config evaluation worlds parts engine",
    "report": "execution.store config.files",
    "studies": "report config.files",
    "decisions": "config execution evaluation worlds data parts report studies",
}


def imported(folder):
    return {
        f"{node.module}.{alias.name}"
        for file in folder.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }


@pytest.mark.parametrize("folder", ALLOWED)
def test_imports_run_one_way(root, folder):
    package = root / "bandit_bench"
    allowed = (
        folder,
        *ALLOWED[folder].split(),
        "__version__",
        *(file.stem for file in package.glob("*.py")),
    )
    ours = {name for name in imported(package / folder) if name.startswith("bandit_bench.")}
    assert ours
    assert [name for name in ours if not name.partition(".")[2].startswith(allowed)] == []


def test_the_transcriptions_borrow_nothing_from_what_they_check(root):
    names = imported(root / "bandit_bench" / "algorithms" / "plain")
    shared = {
        name.split(".")[1] for name in names if "bandit_bench" in name and "plain" not in name
    }
    assert shared == {"interface", "errors"}


def test_hydra_is_used_through_its_public_interface(root):
    assert not [name for name in imported(root / "bandit_bench") if "hydra._" in name]
