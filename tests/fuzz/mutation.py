"""Damage of the kinds that real files and pages have, and some that only an enemy would do."""

import re

ODD_VALUES = (
    *("", " ", "\0", "\ufeff", "\u202e", "\u0130", "\u00df", "\U0001f4da", "\x0b", "\x1b[2J", "\r"),
    *("-1", "0", "\u00b2", "\u0663", "\u2460", "1e999", "nan", "9" * 400, "9" * 5000, "1.2.3,4"),
    *("0000-00-00", "31/02/2020", "9999-99-99T99", "$", "1-", "%", "%ff", "%00", "{", "{0}", "{q"),
    *("http://[", "//[::1", "http://a:99999999/", "http://a:b/", "http://\u2100/", "//", "http://"),
    *(
        "http://xn--/",
        "http://" + "a" * 70 + ".com",
        "javascript:",
        "?page=\u00b2",
        "?page=" + "9" * 5000,
    ),
    *(
        "'",
        '"',
        "'\"",
        "\\",
        "]",
        "*",
        "(",
        "a:b",
        "&#0;",
        "&#xd800;",
        "&#1;",
        "\\ud800",
        "\\u0000",
    ),
    *("utf-16", "utf-7", "idna", "hex", "null", "[]", "{}", "true"),
)
ODD_MARKUP = (
    *("<form>", "</form>", "<table>", "</table>", "<tr>", "<td colspan=99999999>", "<select>"),
    *("<option>", "<template>", "<svg>", "<a>", "</a>", "<!--", "<script>", "</html>", "<body>"),
    *("<o:p>", "<a'b>", "<x[1]>", "<base href='//['>", "<frameset>", "<label>", "<button>", "<h1>"),
    *("<input type=range min=a max=1e999 step=0>", "<input type=date required min=0000-01-01>"),
    *("<input type=number required max=-1e400>", "<select required name=s></select>"),
)
_VALUE = re.compile(r'(?<==")[^"]*|(?<=: ")[^"]*|(?<=>)[^<>]+(?=<)|\d+')
_NAME = re.compile(r"(?<=<)\w+|(?<= )[\w-]+(?==)")


def mutated(text, random):
    for _ in range(random.randint(1, 6)):
        start = random.randint(0, len(text))
        end = min(len(text), start + random.choice((1, 10, 200)))
        kind = random.randrange(7)
        if kind == 0:
            text = text[:start] + text[end:]
        elif kind == 1:
            text = text[:end] + text[start:end] * random.randint(1, 5) + text[end:]
        elif kind == 2:
            text = text[:start] + random.choice(ODD_MARKUP + ODD_VALUES) + text[start:]
        elif kind == 3 and (name := _NAME.search(text, start)):
            text = text.replace(name[0], random.choice(("a", "td", "o:p", "a'b", "class", "href")))
        else:
            text = _with_odd_values(text, random)
    return text


def _with_odd_values(text, random):
    odd, share = random.choice(ODD_VALUES), random.choice((0.02, 0.1, 0.4))
    share = min(share, 50_000 / (len(text) * len(odd) / 20 + 1))

    def swap(found):
        if random.random() > share:
            return found[0]
        return random.choice((odd, found[0] + odd, odd + found[0]))

    return _VALUE.sub(swap, text)


def with_odd_member(data, random):
    """JSON or TOML data, with one value somewhere in it replaced or dropped."""
    if not (data and isinstance(data, dict | list)) or random.random() < 0.08:
        return random.choice((*ODD_VALUES, None, True, -1, 0, 10**30, 0.5, [], {}, [[]], [None]))
    copy = data.copy()
    key = random.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if random.random() < 0.05:
        del copy[key]
    else:
        copy[key] = with_odd_member(data[key], random)
    return copy
