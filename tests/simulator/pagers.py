"""The ways from one result page to another: as a page offers them, and as a site reads them."""

from base64 import urlsafe_b64encode
from html import escape
from math import ceil
from urllib.parse import urlencode

_BLOCK = 3
_MOST_PAGES = 200
_SCROLL = """<div id="end" data-next="{}"></div><script>
new IntersectionObserver(async ([end], watcher) => {{
  if (!end.isIntersecting) return;
  const page = new DOMParser().parseFromString(
    await (await fetch(end.target.dataset.next)).text(), "text/html");
  document.querySelector("#hits").append(...page.querySelectorAll("#hits > *"));
  const next = page.querySelector("#end");
  if (next) end.target.dataset.next = next.dataset.next; else watcher.disconnect();
}}).observe(document.querySelector("#end"))</script>"""
_POSTBACK = """<input type="hidden" name="__VIEWSTATE" value="{}">
<input type="hidden" name="__EVENTTARGET"><input type="hidden" name="__EVENTARGUMENT"><script>
function __doPostBack(target, argument) {{
  var form = document.forms[0];
  form.__EVENTTARGET.value = target; form.__EVENTARGUMENT.value = argument; form.submit();
}}</script>"""


def cursor(number):
    return urlsafe_b64encode(f"{number * 2654435761 % 2**32:x}:seen".encode()).decode().strip("=")


_CURSORS = {cursor(number): number for number in range(1, _MOST_PAGES)}


def asked_page(quirks, query):
    """The number of the page that a request asks for."""
    if quirks.pager == "none":
        return 1
    if quirks.pager == "cursor":
        return _CURSORS.get(query.get("cursor"), 1)
    if quirks.pager == "offset":
        return _number(query.get("offset", "")) // quirks.page_size + 1
    if quirks.pager == "postback":
        is_turn = query.get("__EVENTTARGET") == "ctl00$Hits" and query.get("__VIEWSTATE")
        return max(_number(query.get("__EVENTARGUMENT", "")[len("Page$") :]), 1) if is_turn else 1
    return max(_number(query.get("page", "")), 1)


def address(quirks, view, number, path="/search"):
    keys = {"cursor": cursor(number), "offset": (number - 1) * quirks.page_size}
    key = quirks.pager if quirks.pager in keys else "page"
    return f"{path}?{urlencode({**view.query, key: keys.get(key, number)})}"


def postback_state(view):
    return _POSTBACK.format(urlsafe_b64encode(f"/wEP {view.query} {view.number}".encode()).decode())


def as_html(quirks, view):
    """The pager below the list. That of `hx_get` is the list's last row."""
    if view.last == 1:
        return ""
    following = view.number + 1
    match quirks.pager:
        case "numbers" | "postback":
            inner = _numbers(quirks, view, view.number - 2, view.number + 2)
        case "blocks":
            beyond = ceil(view.number / _BLOCK) * _BLOCK + 1
            inner = _numbers(quirks, view, beyond - _BLOCK, beyond - 1)
            inner += " " + _link(quirks, view, beyond, "Next &raquo;")
        case "next" | "offset" | "cursor":
            back = _link(quirks, view, view.number - 1, "Previous")
            inner = f"{back} {_link(quirks, view, following, 'Next')}"
        case "show_more":
            inner = _link(quirks, view, following, "Show more")
        case "button" if view.has_next:
            kept = "".join(
                f'<input type="hidden" name="{name}" value="{escape(value)}">'
                for name, value in view.query.items()
            )
            button = f'<button name="page" value="{following}">Next page</button>'
            inner = f'<form action="/search" method="{quirks.method}">{kept}{button}</form>'
        case "scroll" if view.has_next:
            return _SCROLL.format(escape(address(quirks, view, following)))
        case _:
            return ""
    return f'<div class="pages">{inner}</div>'


def as_last_row(quirks, view):
    if quirks.pager != "hx_get" or not view.has_next:
        return ""
    more = escape(address(quirks, view, view.number + 1, "/rows"))
    how = f'hx-get="{more}" hx-trigger="revealed" hx-swap="outerHTML"'
    tag = {"table": "tr", "list": "li", "cards": "div"}[quirks.markup]
    return f"<{tag} {how}>{'<td>Loading</td>' if tag == 'tr' else 'Loading'}</{tag}>"


def as_json(quirks, view):
    following = view.number + 1
    return {
        "next": {"next": address(quirks, view, following) if view.has_next else None},
        "numbers": {"page": view.number, "total_pages": view.last},
        "offset": {"offset": view.first_row - 1, "has_more": view.has_next},
        "cursor": {"next_cursor": cursor(following) if view.has_next else None},
        "none": {},
    }[quirks.pager]


def _numbers(quirks, view, first, last):
    return " ".join(_link(quirks, view, n, n) for n in range(first, last + 1))


def _link(quirks, view, number, text):
    """A link to a page, if the pager offers that page."""
    if not 1 <= number <= view.last:
        return ""
    href = escape(address(quirks, view, number))
    if quirks.pager == "postback":
        href = f"javascript:__doPostBack('ctl00$Hits','Page${number}')"
    return f"<b>{text}</b>" if number == view.number else f'<a href="{href}">{text}</a>'


def _number(text):
    return int(text) if text.isdecimal() else 0
