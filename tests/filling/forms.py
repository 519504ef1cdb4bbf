from formhunter.forms import read_forms
from formhunter.page import Page
from formhunter.prequery.judge import Decision
from formhunter.topics import load_topic


def search_form(html, topic="Book", *, query_field=None, locked=()):
    """The arguments that the filling functions start with."""
    (form,) = read_forms(Page("http://site.example/", f"<form>{html}</form>"))
    usable = frozenset(control.name for control in form.controls) - set(locked)
    return form, Decision(True, "search", "test", 1.0, query_field, usable), load_topic(topic)


def box(name, label="", attributes=""):
    return f'<p><label>{label} <input name="{name}" {attributes}></label></p>'


def select(name, options, label="", attributes=""):
    """`options` is `label` or `value=label`, with | between, and * before the selected one."""
    tags = ""
    for option in filter(None, options.split("|")):
        value, mark, text = option.lstrip("*").partition("=")
        chosen = "selected" if option.startswith("*") else ""
        tags += f'<option value="{value}" {chosen}>{text if mark else value}</option>'
    return f'<p><label>{label} <select name="{name}" {attributes}>{tags}</select></label></p>'


def ticks(kind, name, options):
    return "".join(
        f'<label><input type="{kind}" name="{name}" value="{option.lstrip("*").lower()}"'
        f" {'checked' if option.startswith('*') else ''}> {option.lstrip('*')}</label>"
        for option in options.split("|")
    )
