"""Alembic migrations. A new one goes in versions/, and its revision in REVISIONS."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

REVISIONS = ("0001", "0002", "0003", "0004", "0005")
"""Listed here so that an up-to-date catalogue opens without Alembic, which is slow to load."""


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Run the missing migrations up to `revision`, in the connection's transaction."""
    from alembic import command
    from alembic.config import Config

    with _scripts() as folder:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(folder).replace("%", "%%"))
        command.upgrade(config, revision)


@contextmanager
def _scripts() -> Iterator[Path]:
    """Alembic reads a real folder, and under Scrapyd the package is in a zip."""
    with TemporaryDirectory() as folder:
        _copy_scripts(files(__name__), Path(folder))
        _copy_scripts(files(__name__) / "versions", Path(folder, "versions"))
        yield Path(folder)


def _copy_scripts(source: Traversable, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for script in source.iterdir():
        if script.name.endswith(".py") and script.name != "__init__.py":
            (target / script.name).write_bytes(script.read_bytes())
