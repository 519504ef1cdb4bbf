"""Forms sketched one to a line: `METHOD action | heading | text | fields | button`.

Fields are parted by `;`: a box is `name:label`, a select `name:label[one,two]`, a checked box
`+name:label` and a hidden field `name=value`. All are model-written and model-labelled.
"""

from pathlib import Path

from tests.prequery.helpers import box, button, form, hidden, select


def sketches(name):
    text = (Path(__file__).parent / "forms" / f"{name}.txt").read_text(encoding="utf-8")
    return text.splitlines()


def draw(sketch):
    target, heading, text, fields, caption = (part.strip() for part in sketch.split("|"))
    method, action = target.split()
    inside = (heading and f"<h2>{heading}</h2>") + (text and f"<p>{text}</p>")
    inside += "".join(f"<div>{_field(field.strip())}</div>" for field in fields.split(";"))
    return form(inside + (caption and button(caption)), action, method)


def _field(sketch):
    name, colon, label = sketch.partition(":")
    if not colon:
        return hidden(*sketch.split("="))
    if name.startswith("+"):
        return f'<label><input type="checkbox" name="{name[1:]}" checked> {label}</label>'
    if label.endswith("]"):
        label, options = label[:-1].split("[")
        return f"<label>{label} {select(name, *options.split(','))}</label>"
    return box(label, name)
