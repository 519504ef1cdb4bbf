import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "records",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("source_id", sa.Text, sa.ForeignKey("sources.id"), nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("url", sa.Text),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Column("first_seen", sa.DateTime, nullable=False),
        sa.Column("last_seen", sa.DateTime, nullable=False),
        sa.Column("last_changed", sa.DateTime, nullable=False),
        sa.Column("gone_at", sa.DateTime),
        sa.Column("identity", sa.Text, nullable=False),
        sa.Column("likeness", sa.Text, nullable=False),
        sa.Column("listed", sa.JSON),
        sa.Column("page_read_at", sa.DateTime),
        sa.Column("is_page_due", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("validators", sa.JSON),
        sa.Index("ix_records_key", "source_id", "key", unique=True),
        sa.Index("ix_records_identity", "source_id", "identity"),
        sa.Index("ix_records_likeness", "source_id", "likeness"),
    )
    op.create_table(
        "syncs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("source_id", sa.Text, sa.ForeignKey("sources.id"), nullable=False),
        sa.Column("search", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("state", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("complete_at", sa.DateTime),
        sa.Column("records", sa.Integer, nullable=False, server_default="0"),
        sa.Column("pages_due", sa.Integer, nullable=False, server_default="0"),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("bookmark", sa.LargeBinary),
        sa.Column("holder", sa.BigInteger),
        sa.Column("feed", sa.JSON),
        sa.Index("ix_syncs_search", "source_id", "search", unique=True),
    )
    op.create_table(
        "synced",
        sa.Column("sync_id", sa.Integer, sa.ForeignKey("syncs.id"), primary_key=True),
        sa.Column("record_id", sa.BigInteger, sa.ForeignKey("records.id"), primary_key=True),
        sa.Column("round", sa.Integer),
        sa.Column("change", sa.Text),
        sa.Column("old", sa.JSON),
        sa.Index("ix_synced_record_id", "record_id"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("sync_id", sa.Integer, sa.ForeignKey("syncs.id"), nullable=False),
        sa.Column("line", sa.JSON, nullable=False),
        sa.Index("ix_outbox_sync_id", "sync_id", "id"),
        sqlite_autoincrement=True,
    )
