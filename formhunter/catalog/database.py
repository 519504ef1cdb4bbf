"""Opening the catalogue's database, and turning its failures into messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from formhunter.catalog import migrations
from formhunter.common.errors import InputError

_LOCK_SECONDS = 60
_ADVISORY_LOCK = 0x666F726D
_SCHEMA = "formhunter"
_SECRET = re.compile(r"(?<=://).*(?=@)|(?<=password=).*", re.IGNORECASE | re.DOTALL)
_MISTYPED_URL = re.compile(
    r"postgres(ql)?(\+\w+)?:|[^/\\]*:[^/\\]*@|.*\bpassword\s*=", re.IGNORECASE
)
_MALFORMED = (
    "the catalogue's URL is malformed: write postgresql://USER:PASSWORD@HOST[:PORT]/DATABASE, "
    "with signs in the password percent-encoded"
)


class CatalogError(InputError):
    """The catalogue cannot be used, or lacks what was asked for. The message has no password."""


def public_name(location: str) -> str:
    """A catalogue's path, or its URL without the user and password."""
    return _SECRET.sub("***", location)


class NoCatalogError(CatalogError):
    """There is no catalogue yet."""


class Database:
    """A SQLite or PostgreSQL database that holds a catalogue, migrated when it is opened."""

    def __init__(self, location: str, *, create: bool) -> None:
        self.name = public_name(location)
        url = self._parse(location)
        self._schema = url.normalized_query.get("schema", (_SCHEMA,))[-1]
        self._url = url.difference_update_query(["schema"])
        self.path = Path(self._url.database or "").absolute() if self._is_sqlite else None
        """Its file, unless it is on a server."""
        try:
            self._prepare_file(create=create)
            self._file = self._file_identity()
            self._engine = self._connect()
        except OSError as error:
            raise self._error(error.strerror) from error
        try:
            self._bring_up_to_date(create=create)
        except CatalogError:
            self.close()
            raise
        self._file = self._file or self._file_identity()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A connection whose failures are raised as CatalogError."""
        try:
            with self._engine.connect() as connection:
                if not self._is_sqlite:
                    self._enter_schema(connection)
                yield connection
        except sa.exc.DBAPIError as error:
            raise self._error(str(error.orig).strip().partition("\n")[0]) from None

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that commits at its end.

        There is one writer at a time, so that jobs that share a catalogue can read, then write.
        """
        with self.reading() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            yield connection
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    @property
    def is_replaced(self) -> bool:
        """Whether its file has been deleted or replaced. Open connections still read the old."""
        return self._file_identity() != self._file

    def _file_identity(self) -> tuple[int, int] | None:
        with suppress(OSError):
            if self.path:
                status = self.path.stat()
                return status.st_dev, status.st_ino
        return None

    @property
    def _is_sqlite(self) -> bool:
        return self._url.get_backend_name() == "sqlite"

    def _enter_schema(self, connection: sa.Connection) -> None:
        """Limit the transaction to our schema, and its idle time.

        Other programs' tables stay out of sight, and a frozen job cannot keep the lock.
        """
        schema = connection.dialect.identifier_preparer.quote_identifier(self._schema)
        local = {"search_path": schema, "idle_in_transaction_session_timeout": f"{_LOCK_SECONDS}s"}
        connection.execute(sa.select(*(sa.func.set_config(*each, True) for each in local.items())))

    def _parse(self, location: str) -> sa.URL:
        if "://" not in location:
            if _MISTYPED_URL.match(location):  # its password would become a file's name
                raise CatalogError(_MALFORMED)
            return sa.URL.create("sqlite", database=str(Path(location).expanduser()))
        try:
            url = sa.make_url(location.strip())
        except (sa.exc.ArgumentError, ValueError):
            raise CatalogError(_MALFORMED) from None
        if url.drivername != "sqlite" and "@" in f"{url.host}{url.database}{[*url.query]}":
            raise CatalogError(_MALFORMED)  # the driver would name the password's end as a host
        if url.drivername in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() != "postgresql" and not (
            url.drivername == "sqlite" and url.database
        ):
            raise self._error("give a path, or a sqlite:///PATH or postgresql:// URL")
        return url

    def _prepare_file(self, *, create: bool) -> None:
        if self.path is None or self.path.exists():
            return
        if not create:
            raise self._missing()
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def _connect(self) -> sa.Engine:
        if self._is_sqlite:
            return sa.create_engine(self._url, connect_args={"timeout": _LOCK_SECONDS})
        try:
            return sa.create_engine(
                self._url,
                pool_pre_ping=True,
                connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
            )
        except (ImportError, sa.exc.NoSuchModuleError):
            raise self._error('PostgreSQL needs the extra: pip install ".[postgresql]"') from None

    def _bring_up_to_date(self, *, create: bool) -> None:
        with self.reading() as connection:
            if self._is_current(connection, create=create):
                return
        with self.writing() as connection:
            if not self._is_current(connection, create=create):  # another job may have done it
                if not self._is_sqlite and not sa.inspect(connection).has_schema(self._schema):
                    connection.execute(sa.schema.CreateSchema(self._schema))
                migrations.upgrade(connection)

    def _is_current(self, connection: sa.Connection, *, create: bool) -> bool:
        tables = sa.inspect(connection).get_table_names()
        if not tables and not create:
            raise self._missing()
        if not tables:
            return False
        revision = ""
        if "alembic_version" in tables:
            revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) or ""
        if revision in migrations.REVISIONS:
            return revision == migrations.REVISIONS[-1]
        if {"forms", "verdicts"} <= set(tables) and revision:
            raise self._error("a newer FormHunter wrote it; upgrade FormHunter. It is unchanged")
        what = "database" if self._is_sqlite else "schema; name a new one with ?schema=NAME"
        raise self._error(f"it is another program's {what}. It is unchanged")

    def _missing(self) -> CatalogError:
        return NoCatalogError(
            f"there is no catalogue at {self.name}: crawl first, "
            "or name yours with -s FORMHUNTER_CATALOG=..."
        )

    def _error(self, cause: str | None) -> CatalogError:
        if password := getattr(self, "_url", None) and self._url.password:
            cause = (cause or "").replace(password, "***")
        return CatalogError(f"cannot use the catalogue {self.name}: {cause}")
