"""The manual's commands and links, against the product."""

import re
import shlex
from pathlib import Path

import pytest

from mmposemask.cli.main import build_parser
from mmposemask.config_files import list_configs

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("configs/*/README.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def shell_lines(page):
    blocks = re.findall(r"```bash\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_command_that_is_shown_parses():
    commands = [line[1:] for page in PAGES for line in shell_lines(page) if line[0] == "mmposemask"]
    assert len(commands) > 50
    for words in commands:
        build_parser().parse_args(words)


def test_every_config_that_is_named_exists():
    stems = {Path(word).stem for page in PAGES for line in shell_lines(page) for word in line}
    named = {stem for stem in stems if re.search(r"_(classpose|coco|panda|ucf)", stem)}
    assert named and named <= {path.stem for path in list_configs()}


@each_page
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!http)(.*?)\)", page.read_text("utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text("utf-8").partition("## Docs")[2]
    assert [page.name for page in ROOT.glob("docs/*.md") if f"/{page.name})" not in table] == []
