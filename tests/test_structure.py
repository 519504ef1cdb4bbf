"""What the docs promise about the code, and the code about the docs."""

import ast
import re
from graphlib import TopologicalSorter
from pkgutil import iter_modules

import pytest

from formhunter import commands, defaults
from tests.running import ROOT

DECIDING = ["common", "page", "topics", "forms", "prequery", "filling", "results", "recipes"]
FEATURES = ["search", "harvest", "sync", "dataset", "recheck", "add", "learn", "correct"]
FETCHING = ["net", "catalog", "sources", "crawl", *FEATURES]
# A package may import only those before it. What is not listed is an entrance, and comes last.
ORDER = ["__version__", "defaults", "items", "signals", *DECIDING, *FETCHING]
OUTSIDE_WORLD = {"scrapy", "twisted", "sqlalchemy", "sqlite3", "socket", "redis", "playwright"}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def sources_of(package):
    return sorted((ROOT / "formhunter" / package).rglob("*.py"))


@pytest.mark.parametrize("package", [*DECIDING, *FETCHING])
def test_a_package_imports_only_those_before_it(package):
    allowed = ORDER[: ORDER.index(package) + 1]
    strays = {
        (path.name, name[1])
        for path in sources_of(package)
        for name in imports(path)
        if name[0] == "formhunter" and name[1] not in allowed
    }
    assert sources_of(package)
    assert not strays


@pytest.mark.parametrize("package", DECIDING)
def test_deciding_is_kept_apart_from_fetching(package):
    used = {name[0] for path in sources_of(package) for name in imports(path)}
    assert not used & OUTSIDE_WORLD


def test_no_module_imports_itself_through_others():
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in sources_of("")
    }
    graph = {
        module: {
            next(each for each in (".".join(name), ".".join(name[:-1])) if each in paths)
            for name in imports(path)
            if name[0] == "formhunter"
        }
        for module, path in paths.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(paths)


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


def test_only_the_adapter_imports_private_names_of_libraries():
    importers = {
        path.name
        for path in sources_of("")
        for name in imports(path)
        if name[0] != "formhunter" and any(re.match("_[^_]", part) for part in name)
    }
    assert importers == {"internals.py"}
