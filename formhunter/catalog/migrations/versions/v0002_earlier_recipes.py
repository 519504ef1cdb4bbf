import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "earlier_recipes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("source_id", sa.Text, sa.ForeignKey("sources.id"), nullable=False, index=True),
        sa.Column("recipe", sa.JSON, nullable=False),
        sa.Column("replaced_at", sa.DateTime, nullable=False),
    )
    op.add_column("sources", sa.Column("failure_reason", sa.Text))
    op.add_column("sources", sa.Column("evidence", sa.JSON))
    op.execute(
        "UPDATE sources SET evidence = (SELECT evidence FROM forms"
        " WHERE forms.id = sources.id AND verdict = 'deep_web')"
    )
    op.execute(
        "UPDATE sources SET failure_reason = (SELECT reason FROM verdicts"
        " WHERE verdicts.form_id = sources.id ORDER BY verdicts.id DESC LIMIT 1)"
        " WHERE status <> 'active'"
    )
