"""What the docs promise about the code, and the code about the docs."""

import ast
import re
from pkgutil import iter_modules

import pytest

from formhunter import commands, defaults
from tests.running import ROOT

BASICS = {"bulk", "errors", "links", "page", "resources", "seeds", "text", "urls"}
STAGES = {
    "describe",
    "evaluation",
    "exports",
    "filling",
    "forms",
    "harvesting",
    "integration",
    "policy",
    "prequery",
    "recipes",
    "results",
    "scripted",
    "topics",
}
CORE = BASICS | STAGES
OUTSIDE_WORLD = {"scrapy", "twisted", "sqlalchemy", "sqlite3", "socket", "redis", "playwright"}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_the_core_imports_neither_the_shell_nor_the_outside_world():
    package = ROOT / "formhunter"
    core = [
        path
        for path in package.rglob("*.py")
        if path.relative_to(package).parts[0].removesuffix(".py") in CORE
    ]
    assert len(core) > 50
    strays = [
        (path.name, name)
        for path in core
        for name in imports(path)
        if name[0] in OUTSIDE_WORLD or (name[0] == "formhunter" and name[1] not in CORE)
    ]
    assert not strays


@pytest.mark.parametrize("name", [module.name for module in iter_modules(commands.__path__)])
def test_every_command_is_documented(name):
    assert f"formhunter {name}" in MANUAL


def test_every_setting_is_documented():
    names = [name for name in vars(defaults) if name.startswith("FORMHUNTER_")]
    assert not [name for name in names if f"`{name}`" not in MANUAL]


def test_every_failure_reason_is_documented():
    source = "".join(p.read_text(encoding="utf-8") for p in (ROOT / "formhunter").rglob("*.py"))
    reasons = set(re.findall(r'FetchError\(\s*"(\w+)"', source)) - {"no_session"}
    assert len(reasons) > 10
    assert not [reason for reason in reasons if f"`{reason}`" not in MANUAL]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
