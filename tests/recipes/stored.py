"""A recipe as version 1 stores it. Every later release must open and replay it: do not edit."""


def version_1(origin="http://127.0.0.1:9"):
    return {
        "version": 1,
        "request": {
            "kind": "form",
            "page_url": f"{origin}/",
            "form_id": "0123456789ab",
            "method": "GET",
            "action": f"{origin}/search",
            "encoding": "utf-8",
            "entries": [["q", ""]],
            "renew": "never",
            "cookies": False,
            "in_answers": False,
        },
        "fields": [
            {
                "name": "q",
                "type": "search",
                "label": "Search",
                "options": [],
                "meaning": {
                    "kind": "keyword",
                    "field": None,
                    "bound": None,
                    "partner": None,
                    "choices": {},
                },
            }
        ],
        "query_field": "q",
        "base_values": {},
        "layouts": [
            {
                "kind": "html",
                "record": "//body/table/tr",
                "titles": ["./td[1]/a[1]"],
                "link": "./td[1]/a[1]",
                "before": 0,
                "after": 0,
                "headings": ["Title", "Author", "Year", "Publisher"],
            }
        ],
        "columns": [
            {"name": "year", "type": "year", "source": "heading", "key": "Year", "pattern": "whole"}
        ],
        "total": "//html/body/p",
        "record_prefix": "/book/",
        "page_headings": ["catalogue", "library catalogue"],
        "paging": {"by": None, "next": None, "parameter": None, "size": None},
        "empty": {
            "status": 200,
            "says": "no results found",
            "echo": None,
            "size": 28,
            "titles": [],
        },
        "samples": [
            {
                "values": {"q": "love"},
                "words": "love",
                "total": 5,
                "titles": ["A short guide to love", "Essays on love"],
                "matching": 1.0,
            }
        ],
        "checked": True,
    }
