"""The examples in the docs run, and the docs name every option and link only to what exists."""

import re
import shlex
from pathlib import Path

import pytest

from mamcr_core.cli import main
from mamcr_core.cli.parser import run_parser
from mamcr_core.cli.reference import options_page

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize(
    "line",
    sorted(
        {line for page in PAGES for line in "".join(blocks(page, "sh")).splitlines() if line.startswith("mamcr run")}
    ),
)
def test_command_line_examples(line):
    arguments = shlex.split(line, comments=True)[1:]
    assert main(arguments) == 0
    for name in re.findall(r"^\| (\S+\.\w+) \|", text("command-line.md"), re.MULTILINE):
        assert Path(arguments[arguments.index("--out") + 1], name).is_file()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text(page))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_the_page_of_options_is_up_to_date():
    assert text("options.md") == options_page(), "Run: make docs"


def test_the_commands_own_flags_are_documented():
    flags = set(re.findall(r"--[a-z-]+", run_parser().format_usage()))
    assert flags <= set(re.findall(r"--[a-z-]+", text("command-line.md") + text("options.md")))
