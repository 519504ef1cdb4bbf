"""Seeded pages full of what goes wrong in real forms."""

import itertools
import random

ENCODINGS = {
    "utf-8": "utf-8",
    "utf-16": "utf-16",
    "iso-8859-1": "cp1252",
    "windows-1251": "cp1251",
    "iso-8859-9": "cp1254",
    "koi8-u": "koi8_u",
    "big5": "big5",
    "gb2312": "gbk",
    "gb18030": "gb18030",
    "shift_jis": "cp932",
    "euc-jp": "euc_jp",
    "euc-kr": "cp949",
    "iso-2022-jp": "iso2022_jp",
}
WORDS = [
    *["", "tea", " a  b ", "c++ & *~'", "1+1=2%", "é€œ", "словарь", "成功書", "ソフト①ｶﾞ", "한글"],
    *["😀", "¥‾−\\", "十═", "שלום", "e\u0301"],
]
VALUES = [
    *WORDS,
    *["a\nb", "\r\nx\r", "&amp;&copy=1&copy;&notit;&#128;&#1;&#0;&#13;", "&quot;>", "<form>"],
    *["5", "-1.50", "1e2", "+3", ".5", "7.", "250", "#AbCdEf", "#fa0", " a@b.c , d@e.f "],
    *["2024-02-29", "2023-02-29", "2024-02", "2020-W53", "2021-W53", "09:30", "24:00"],
    *["2024-01-02 03:04:00", "2024-01-02T03:04:05.500", "09:30:00.120"],
]
TYPES = [
    *["text", "TEXT", "search", "hidden", "hidden", "checkbox", "radio", "radio", "submit"],
    *["image", "reset", "button", "file", "password", "email", "url", "tel", "number", "range"],
    *["color", "date", "month", "week", "time", "datetime-local", "datetime", " hidden"],
]
ACTIONS = [
    *["", " ", "#top", "?a=1", "find", "../up/./x", "/s?old=1#f", " /a b\n/c ", "\\back\\slash"],
    *["/書?k=書 é'", "/a%20b%zz", "/x?a=1&copy=2&amp;b=<>", "/a/%2e%2e/b;c=1", "/{a}`[b]|^"],
]
ENCTYPES = ["multipart/form-data", "TEXT/PLAIN", "application/json"]
WRAPPERS = [
    *["div", "div", "p", "span", "b", "label", "li", "h2", "noscript", "template", "fieldset"],
    *["fieldset disabled", "legend", "table", "tr", "td", "table><tr><td", "datalist", "svg"],
    *["svg><foreignObject", "div dir=rtl", "dl><dd", "a href=x"],
]
NOISE = [
    *["</form>", "</FORM >", "</div>", "</table>", "</td>", "</p>", "<tr>", "<td>", "<br/>"],
    *["</body></html>", "a < b", "<!-->", "<!-- <input name=c> </form> -->", "<?x <input name=p>"],
    "<script>'</form><input name=s>'</script>",
    "<script><!-- <script></script><input name=s> --></script>",
    "<style><input name=s></style>",
    "<iframe><input name=i></iframe>",
    "<svg><title/><path/></svg>",
    "<img alt='</form><form>'>",
    f"<i>{'filler ' * 120}</i>",
]


class PageMaker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.serials = itertools.count()
        self.far_reaching = self.random.random() < 0.3

    def page(self):
        label = self.pick(list(ENCODINGS))
        base = self.pick(["", "", "<base href='/base/dir/'>"])
        body = "".join(self.form() + self.content(2) for _ in range(self.random.randint(1, 2)))
        html = f"<!DOCTYPE html><meta charset={label}>{base}<body>{self.content(2)}{body}"
        return html.encode(ENCODINGS[label], "xmlcharrefreplace")

    def maybe(self, chance, name, values=None):
        if self.random.random() >= chance:
            return ""
        return f" {name}" if values is None else f' {name}="{self.pick(values)}"'

    def form(self):
        return (
            "<form"
            + self.maybe(0.5, "id", ["f", "g"])
            + self.maybe(0.8, "action", ACTIONS)
            + self.maybe(0.6, "method", ["post", "POST", "get", "put"])
            + self.maybe(0.4, "enctype", ENCTYPES)
            + self.maybe(0.2, "accept-charset", [*ENCODINGS, "none", "none, gbk big5"])
            + self.pick([">", ">", " />"])
            + "".join(self.content(0) for _ in range(3))
            + self.pick(["</form>"] * 5 + [""])
        )

    def content(self, depth):
        return "".join(self.piece(depth) for _ in range(self.random.randint(1, 3)))

    def piece(self, depth):
        roll = self.random.random()
        if roll < 0.3 and depth < 3:
            start = self.pick(WRAPPERS)
            tags = [tag.split()[0] for tag in reversed(start.split("><"))]
            end = "".join(f"</{tag}>" for tag in tags) if self.random.random() < 0.85 else ""
            inner = self.form() if roll < 0.02 else self.content(depth + 1)
            return f"<{start}>{inner}{end}"
        if roll < 0.45:
            return self.pick(NOISE)
        return self.pick([self.input] * 5 + [self.select, self.textarea, self.button])()

    def common(self):
        own = f"n{next(self.serials)}"
        return (
            self.maybe(0.95, "name", [own] * 8 + ["r", "r", "_charset_", "名 &quot;\n", ""])
            + self.maybe(0.08, "disabled")
            + self.maybe(0.1 * self.far_reaching, "form", ["f", "g", ""])
            + self.maybe(0.1 * self.far_reaching, "dirname", ["d"])
            + self.maybe(0.1, "dir", ["rtl", "auto"])
        )

    def overrides(self):
        return (
            self.maybe(0.2, "formaction", ACTIONS)
            + self.maybe(0.2, "formmethod", ["post", "get", "other"])
            + self.maybe(0.2, "formenctype", ENCTYPES)
        )

    def input(self):
        return (
            f"<input{self.common()}{self.overrides()}"
            + self.maybe(0.85, "type", TYPES)
            + self.maybe(0.8, "value", VALUES)
            + self.maybe(0.5, "checked")
            + self.maybe(0.2, "multiple")
            + self.maybe(0.2, "maxlength", ["3", "1", "-1", "x"])
            + self.maybe(0.3, "min", ["1", "-5", "0.5", "200"])
            + self.maybe(0.3, "max", ["10", "7.5", "x"])
            + self.maybe(0.3, "step", ["2", "0.1", "any", "0"])
            + ">"
        )

    def option(self):
        return (
            self.pick([""] * 6 + ["<optgroup>", "<optgroup disabled>", "</optgroup>", "<hr>"])
            + "<option"
            + self.maybe(0.5, "value", VALUES)
            + self.maybe(0.25, "selected")
            + self.maybe(0.2, "disabled")
            + f">{self.pick([*WORDS, '<b>x</b> y', '&nbsp;z&lt'])}"
            + self.pick(["</option>", ""])
        )

    def select(self):
        kind = self.maybe(0.2, "multiple") + self.maybe(0.2, "size", ["0", "1", "3"])
        options = "".join(self.option() for _ in range(self.random.randint(0, 4)))
        return f"<select{self.common()}{kind}>{options}{self.pick(['</select>'] * 9 + [''])}"

    def textarea(self):
        return f"<textarea{self.common()}>{self.pick(VALUES)}</textarea>"

    def button(self):
        kind = self.maybe(0.5, "type", ["submit", "reset", "button", "other"])
        value = self.maybe(0.5, "value", VALUES)
        return f"<button{self.common()}{kind}{value}{self.overrides()}>Go</button>"
