"""A site that searches records. A redesign is `dataclasses.replace` on its `Design`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from formhunter.demo import layouts
from formhunter.demo.layouts import Html, address, form, html, join, link, link_list
from formhunter.demo.records import Field, Record, find, values_of, with_details
from formhunter.demo.server import Request, Response
from formhunter.demo.site import Look, Site


@dataclass(frozen=True)
class Wording:
    """The words of a site's search and its result pages."""

    button: str = "Search"
    results: str = "Search results"
    count: str = "Showing {first}–{last} of {total} results"
    nothing: str = "No results found. Check the spelling, or try fewer words."
    previous: str = "Previous"
    next: str = "Next"
    title: str = "Title"
    browse: str = "Browse"
    featured: str = "Recently added"
    advanced: str = "Advanced search"


@dataclass(frozen=True)
class Design:
    """A site's forms, addresses and result pages."""

    look: Look
    fields: tuple[Field, ...]  # of the form on every page
    columns: Mapping[str, str]  # the records' keys that results show, with their headings
    listing: layouts.ListLayout
    action: str = "/search"
    method: str = "get"
    field_layout: layouts.FieldLayout = layouts.labelled_fields
    advanced_fields: tuple[Field, ...] = ()
    advanced_page: str = "/advanced"
    advanced_action: str = "/advanced/results"
    details: Mapping[str, str] = field(default_factory=dict)  # shown only on a record's page
    record_path: str = "/record/{id}"
    browse_by: str | None = None
    page_parameter: str = "page"
    page_size: int = 10
    wording: Wording = Wording()


class SearchableSite(Site):
    """A site with a search over its records, a page for each, and shelves to browse."""

    def __init__(self, design: Design, records: Sequence[Record]) -> None:
        super().__init__(design.look)
        self.design, self.records = design, records
        self._by_path = {self.url_of(record): record for record in records}
        self.routes |= dict.fromkeys(self._by_path, self._record_page)
        self.routes[design.action] = self.search
        self._shelves: dict[str, str] = {}
        if design.browse_by:
            names = values_of(records, design.browse_by)
            self._shelves = {f"/browse/{i}": name for i, name in enumerate(names, 1)}
            self.routes |= dict.fromkeys(self._shelves, self._shelf)
        if design.advanced_fields:
            self.menu.insert(1, (design.advanced_page, design.wording.advanced))
            self.routes[design.advanced_page] = self._advanced_page
            self.routes[design.advanced_action] = self._advanced_search

    def url_of(self, record: Record) -> str:
        return self.design.record_path.format_map(record)

    def hidden_controls(self, request: Request) -> list[Html]:
        return []

    def record_extra(self, record: Record) -> Html:
        return Html()

    def search_box(self, request: Request) -> Html:
        design = self.design
        controls = [*self.hidden_controls(request), design.field_layout(design.fields, {})]
        return form(design.action, design.method, controls, design.wording.button)

    def side_bar(self) -> Html:
        if not self._shelves:
            return Html()
        wording = self.design.wording
        latest = ((self.url_of(record), record["title"]) for record in self.records[-5:])
        return html(
            "<h4>{}</h4>{}<h4>{}</h4>{}",
            wording.browse,
            link_list(self._shelves.items()),
            wording.featured,
            link_list(latest),
        )

    def search(self, request: Request) -> Response:
        return self._results(request, self.design.fields)

    def record_content(self, record: Record) -> list[Html]:
        row = "<tr><th>{}</th><td>{}</td></tr>"
        details, description = self.design.details, []
        if details:
            record = with_details(record)
            description = [html("<h2>Description</h2><p>{}</p>", record["description"])]
        headings = {**self.design.columns, **details}
        rows = (html(row, heading, record[key]) for key, heading in headings.items())
        return [html("<table>{}</table>", join(rows)), *description, self.record_extra(record)]

    def _record_page(self, request: Request) -> Response:
        record = self._by_path[request.path]
        return self.page(request, record["title"], self.record_content(record))

    def _shelf(self, request: Request) -> Response:
        """A page with only a few records, so that most can be reached by searching alone."""
        name, key = self._shelves[request.path], self.design.browse_by or ""
        shelved = [record for record in self.records if record[key] == name]
        return self.page(request, name, [self._listing(shelved[:4])])

    def _advanced_page(self, request: Request) -> Response:
        design = self.design
        controls = [layouts.table_fields(design.advanced_fields, {})]
        advanced = form(design.advanced_action, "get", controls, design.wording.button)
        return self.page(request, design.wording.advanced, [advanced])

    def _advanced_search(self, request: Request) -> Response:
        return self._results(request, self.design.advanced_fields)

    def _results(self, request: Request, fields: Sequence[Field]) -> Response:
        design, wording = self.design, self.design.wording
        sent = request.form if request.method == "POST" else request.query
        asked = {f.name: self._decoded(sent[f.name]) for f in fields if sent.get(f.name)}
        found = find(self.records, fields, asked)
        page = sent.get(design.page_parameter, "")
        number = max(1, int(page[:9])) if page.isdecimal() else 1
        start = (number - 1) * design.page_size
        shown = found[start : start + design.page_size]
        echo = html('<p class="asked">“{}”</p>', ", ".join(asked.values()))
        if not shown:
            return self.page(request, wording.results, [echo, html("<p>{}</p>", wording.nothing)])
        count = wording.count.format(first=start + 1, last=start + len(shown), total=len(found))
        pager = self._pager(request.path, asked, number, -(-len(found) // design.page_size))
        content = [echo, html('<p class="count">{}</p>', count), self._listing(shown), pager]
        return self.page(request, wording.results, content)

    def _decoded(self, value: str) -> str:
        return value.encode(errors="surrogateescape").decode(self.look.charset, "replace")

    def _listing(self, records: Sequence[Record]) -> Html:
        columns = self.design.columns.items()
        hits = [
            layouts.ResultItem(
                record["title"],
                self.url_of(record),
                {heading: record[key] for key, heading in columns},
                self.record_extra(record),
            )
            for record in records
        ]
        return self.design.listing(hits, self.design.wording.title)

    def _pager(self, path: str, asked: Mapping[str, str], current: int, last: int) -> Html:
        def to(number: int, text: object) -> Html:
            parameters = {**asked, self.design.page_parameter: number}
            return link(address(path, parameters, self.look.charset), text)

        if last == 1:
            return Html()
        near = range(max(1, current - 3), min(last, current + 3) + 1)
        links = [html("<b>{}</b>", n) if n == current else to(n, n) for n in near]
        if current > 1:
            links.insert(0, to(current - 1, self.design.wording.previous))
        if current < last:
            links.append(to(current + 1, self.design.wording.next))
        return html('<div class="pages">{}</div>', join(links))
