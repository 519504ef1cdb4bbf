import sqlalchemy as sa
from alembic import op

from formhunter.common.resources import data_path

revision = "0005"
down_revision = "0004"

# Nothing marked the practice sites, and they may have had any port, so forms and samples tell them.
_PRACTICE_FORMS = {
    "/search Search the catalogue|Search": "Marrowfield Public Library",
    "/advanced/results Title|Author|ISBN|Subject|Year from|Year to|Search": (
        "Marrowfield Public Library"
    ),
    "/find csrf_token|Title, author or ISBN|Search": "Inkwhistle Books",
    "/cgi-bin/query 書名|作者|查詢": "青硯圖書館",
    "/jobs Keywords|Country|State|Salary from|Salary to|Find jobs": "Hirewren Jobs",
    "/vacancies.php Job title or employer|Location|Job type|Search": "Tallowmere Careers",
    "/ Search books by title or author|Subject|Author|Search": "Lantern Books",
}


def upgrade() -> None:
    op.create_table(
        "corrections",
        sa.Column("form_id", sa.Text, sa.ForeignKey("forms.id"), primary_key=True),
        sa.Column("name", sa.Text),
        sa.Column("topic", sa.Text),
        sa.Column("verdict", sa.Text),
        sa.Column("columns", sa.JSON, nullable=False),
        sa.Column("is_hidden", sa.Boolean, nullable=False),
        sa.Column("renames", sa.JSON, nullable=False),
        sa.Column("changed_at", sa.DateTime, nullable=False),
    )
    for column in (
        sa.Column("name", sa.Text),
        sa.Column("heading", sa.Text),
        sa.Column("size", sa.BigInteger),
        sa.Column("sized_at", sa.DateTime),
        sa.Column("overruled", sa.Text),
        sa.Column("is_practice", sa.Boolean, nullable=False, server_default=sa.false()),
    ):
        op.add_column("sources", column)
    op.create_index("ix_sources_is_practice", "sources", ["is_practice"])
    op.execute(
        "UPDATE sources SET (size, sized_at) = (SELECT records, complete_at FROM syncs"
        " WHERE source_id = sources.id AND search = '' AND state = 'complete')"
    )
    _mark_practice_sources()


def _mark_practice_sources() -> None:
    connection = op.get_bind()
    local = sa.text(
        "SELECT id, action, fields, recipe FROM forms JOIN recipes ON source_id = id"
        " WHERE site LIKE '127.0.0.1:%'"
    )
    mark = sa.text("UPDATE sources SET is_practice = TRUE, name = :name WHERE id = :id")
    lists = (data_path("demo", f"{name}.toml") for name in ("books", "chinese_books", "vacancies"))
    practice = "".join(each.read_text(encoding="utf-8") for each in lists)
    for form in connection.execute(local.columns(fields=sa.JSON, recipe=sa.JSON)).all():
        path = form.action.split("/", 3)[-1]
        shown = (each.get("label") or each.get("name") or "" for each in form.fields)
        if name := _PRACTICE_FORMS.get(f"/{path} {'|'.join(shown)}"):
            titles = [title for each in form.recipe["samples"] for title in each["titles"]]
            if all(title in practice for title in titles):
                connection.execute(mark, {"name": name, "id": form.id})
