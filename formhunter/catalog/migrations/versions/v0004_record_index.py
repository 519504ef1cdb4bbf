import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "field_names",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("source_id", sa.Text, primary_key=True),
    )
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE record_terms USING fts5"
            "(terms, tokenize = \"ascii tokenchars '_'\", detail = none, columnsize = 0)"
        )
    else:
        op.execute("CREATE TABLE record_terms (rowid bigint PRIMARY KEY, terms tsvector NOT NULL)")
        op.execute("CREATE INDEX record_terms_index ON record_terms USING gin (terms)")
