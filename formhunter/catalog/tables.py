"""The catalogue as the newest migration leaves it. A change here needs a new migration."""

import re
from datetime import UTC, datetime

import sqlalchemy as sa

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Text(sa.TypeDecorator[str]):
    """Text with what cannot be stored replaced.

    PostgreSQL's text holds no NUL, and no database's holds half a surrogate pair.
    """

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and _UNSTORABLE.sub("\ufffd", value)


class Time(sa.TypeDecorator[datetime]):
    """A time, stored as UTC without a zone, since SQLite has none."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = sa.MetaData()

forms = sa.Table(
    "forms",
    metadata,
    sa.Column("id", Text, primary_key=True),
    sa.Column("site", Text, nullable=False, index=True),
    sa.Column("page_url", Text, nullable=False),
    sa.Column("action", Text, nullable=False),
    sa.Column("method", Text, nullable=False),
    sa.Column("verdict", Text, nullable=False),
    sa.Column("reason", Text, nullable=False),
    sa.Column("confidence", sa.Float, nullable=False),
    sa.Column("topic", Text),
    sa.Column("fields", sa.JSON, nullable=False),
    sa.Column("evidence", sa.JSON, nullable=False),
    sa.Column("first_seen", Time, nullable=False),
    sa.Column("last_seen", Time, nullable=False),
)

sources = sa.Table(
    "sources",
    metadata,
    sa.Column("id", Text, sa.ForeignKey("forms.id"), primary_key=True),
    sa.Column("topic", Text),
    sa.Column("confidence", sa.Float, nullable=False),
    sa.Column("status", Text, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("failing_since", Time),
    sa.Column("verified_at", Time, nullable=False),
    sa.Column("suspended_until", Time),
    sa.Column("form_id", Text),
    sa.Column("is_new", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("rechecked_at", Time, index=True),
    sa.Column("failure_reason", Text),
    sa.Column("evidence", sa.JSON),
    sa.Column("name", Text),
    sa.Column("heading", Text),
    sa.Column("size", sa.BigInteger),
    sa.Column("sized_at", Time),
    sa.Column("overruled", Text),  # the probes' verdict, if only the user's made it a source
    sa.Column("is_practice", sa.Boolean, nullable=False, server_default=sa.false(), index=True),
)

corrections = sa.Table(
    "corrections",
    metadata,
    sa.Column("form_id", Text, sa.ForeignKey("forms.id"), primary_key=True),
    sa.Column("name", Text),
    sa.Column("topic", Text),
    sa.Column("verdict", Text),
    sa.Column("columns", sa.JSON, nullable=False),
    sa.Column("is_hidden", sa.Boolean, nullable=False),
    sa.Column("renames", sa.JSON, nullable=False),  # what follows from `columns` and `topic`
    sa.Column("changed_at", Time, nullable=False),
)

recipes = sa.Table(
    "recipes",
    metadata,
    sa.Column("source_id", Text, sa.ForeignKey("sources.id"), primary_key=True),
    sa.Column("recipe", sa.JSON, nullable=False),
    sa.Column("learned_at", Time, nullable=False),
)

earlier_recipes = sa.Table(
    "earlier_recipes",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("source_id", Text, sa.ForeignKey("sources.id"), nullable=False, index=True),
    sa.Column("recipe", sa.JSON, nullable=False),
    sa.Column("replaced_at", Time, nullable=False),
)

verdicts = sa.Table(
    "verdicts",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("form_id", Text, sa.ForeignKey("forms.id"), nullable=False, index=True),
    sa.Column("time", Time, nullable=False),
    sa.Column("verdict", Text, nullable=False),
    sa.Column("reason", Text, nullable=False),
    sa.Column("confidence", sa.Float, nullable=False),
    sa.Column("topic", Text),
)

records = sa.Table(
    "records",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("source_id", Text, sa.ForeignKey("sources.id"), nullable=False),
    sa.Column("key", Text, nullable=False),
    sa.Column("title", Text, nullable=False),
    sa.Column("url", Text),
    sa.Column("fields", sa.JSON, nullable=False),
    sa.Column("first_seen", Time, nullable=False),
    sa.Column("last_seen", Time, nullable=False),
    sa.Column("last_changed", Time, nullable=False),
    sa.Column("gone_at", Time),
    # Only a sync reads the rest.
    sa.Column("identity", Text, nullable=False),
    sa.Column("likeness", Text, nullable=False),
    sa.Column("listed", sa.JSON(none_as_null=True)),
    sa.Column("page_read_at", Time),
    sa.Column("is_page_due", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("validators", sa.JSON(none_as_null=True)),
    sa.Index("ix_records_key", "source_id", "key", unique=True),
    sa.Index("ix_records_identity", "source_id", "identity"),
    sa.Index("ix_records_likeness", "source_id", "likeness"),
)

syncs = sa.Table(
    "syncs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("source_id", Text, sa.ForeignKey("sources.id"), nullable=False),
    sa.Column("search", Text, nullable=False),  # empty for the whole source
    sa.Column("created_at", Time, nullable=False),
    sa.Column("ended_at", Time),
    sa.Column("state", Text),
    sa.Column("reason", Text),
    sa.Column("complete_at", Time),
    # These two count for the whole source, and are alike in all of its syncs.
    sa.Column("records", sa.Integer, nullable=False, server_default="0"),
    sa.Column("pages_due", sa.Integer, nullable=False, server_default="0"),
    sa.Column("round", sa.Integer, nullable=False),
    sa.Column("bookmark", sa.LargeBinary),
    sa.Column("holder", sa.BigInteger),
    sa.Column("feed", sa.JSON(none_as_null=True)),
    sa.Index("ix_syncs_search", "source_id", "search", unique=True),
)

synced = sa.Table(
    "synced",
    metadata,
    sa.Column("sync_id", sa.Integer, sa.ForeignKey("syncs.id"), primary_key=True),
    sa.Column("record_id", sa.BigInteger, sa.ForeignKey("records.id"), primary_key=True),
    sa.Column("round", sa.Integer),
    sa.Column("change", Text),
    sa.Column("old", sa.JSON(none_as_null=True)),
    sa.Index("ix_synced_record_id", "record_id"),
)

outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("sync_id", sa.Integer, sa.ForeignKey("syncs.id"), nullable=False),
    sa.Column("line", sa.JSON, nullable=False),
    sa.Index("ix_outbox_sync_id", "sync_id", "id"),
    sqlite_autoincrement=True,  # or SQLite would give an ID again
)
