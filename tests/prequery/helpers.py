from formhunter.forms import read_forms
from formhunter.page import Page
from formhunter.prequery import DEFAULT_CLASSIFIER, judge_form


def judge(html, classifier=DEFAULT_CLASSIFIER):
    return judge_form(read_forms(Page("https://site.example/", html))[0], classifier)


def form(inside, action="/x", method="get"):
    return f'<form action="{action}" method="{method}">{inside}</form>'


def box(label, name="a"):
    return f'<label>{label} <input name="{name}"></label>'


def button(caption):
    return f"<button>{caption}</button>"


def hidden(name, value):
    return f'<input type="hidden" name="{name}" value="{value}">'


def select(name, *options):
    return f'<select name="{name}">{"".join(f"<option>{o}</option>" for o in options)}</select>'
