from formhunter.recipes.exports.model import ExportableSource

LAYOUT = {"kind": "html", "record": "//li", "titles": ["./h3", "./b"], "link": ".//a"}
JSON = {"kind": "json", "path": ["results"], "title_key": "title"}


def candidate(source_id="0123456789ab", topic="Book", request=None, filled=None, **changes):
    action = "https://www.books.example/search"
    request = {"kind": "form", "method": "GET", "action": action, **(request or {})}
    sample = {"values": {"q": "emma"}, "words": "emma", "titles": ["Emma"], "filled": filled or {}}
    recipe = {
        "version": 1,
        "request": {"page_url": action, "form_id": source_id, **request},
        "fields": [{"name": "q", "type": "text"}],
        "query_field": "q",
        "layouts": [LAYOUT],
        "samples": [sample],
    }
    return ExportableSource(source_id, request["action"], topic, recipe | changes)
