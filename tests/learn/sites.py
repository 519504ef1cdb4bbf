"""Sites on topics that the project knows nothing of. Each has its own labels, layout and data."""

from random import Random

from formhunter.demo import layouts
from formhunter.demo.records import Field
from formhunter.demo.searchable import Design, SearchableSite
from formhunter.demo.site import Look

REGIONS = {
    "Bordeaux": "France", "Alsace": "France", "Tuscany": "Italy", "Piedmont": "Italy",
    "Rioja": "Spain", "Galicia": "Spain", "Mosel": "Germany", "Pfalz": "Germany",
}  # fmt: skip
GRAPES = ["Merlot", "Riesling", "Chardonnay", "Syrah", "Malbec", "Pinot Noir", "Tempranillo"]
SYLLABLES = ["bel", "mon", "tar", "vi", "lo", "san", "dor", "ca", "ri", "fen", "ul", "os"]


def _name(chance):
    return "".join(chance.sample(SYLLABLES, 3)).title()


def wines(seed):
    chance = Random(seed)
    grapes, makers = chance.sample(GRAPES, 5), [_name(chance) for _ in range(9)]
    for number in range(80):
        grape, region = chance.choice(grapes), chance.choice(list(REGIONS))
        yield {
            "id": str(number),
            "title": f"{_name(chance)} {grape} {chance.choice(['Reserve', 'Estate', 'Classic'])}",
            "grape": grape,
            "maker": chance.choice(makers),
            "region": region,
            "country": REGIONS[region],
            "year": str(chance.randrange(2005, 2023)),
            "price": f"${chance.randrange(9, 80)}.50",
        }


def goods(seed, nouns, kinds):
    chance = Random(seed)
    for number in range(60):
        yield {
            "id": str(number),
            "title": f"{_name(chance)} {chance.choice(['Classic', 'Red'])} {chance.choice(nouns)}",
            "kind": chance.choice(kinds),
            "maker": _name(chance),
            "country": chance.choice(list(REGIONS.values())),
            "year": str(chance.randrange(2005, 2023)),
            "price": f"${chance.randrange(9, 80)}.50",
        }


def database(name, records, box, selects, columns, listing):
    records = list(records)
    fields = [Field(*box, ("title", "maker"))] + [
        Field(key[:3], label, (key,), "equal", tuple(sorted({each[key] for each in records})))
        for key, label in selects.items()
    ]
    look = Look(name=name, welcome="Welcome.", login=True, newsletter=True)
    design = Design(look, tuple(fields), columns, listing, browse_by="country")
    return SearchableSite(design, records)


def wine_examples():
    return [
        database(
            "Cellar Door", wines(1), ("q", "Keywords"),
            {"grape": "Grape", "country": "Country", "region": "Region"},
            {"maker": "Winery", "grape": "Grape", "region": "Region", "country": "Country",
             "year": "Vintage"},
            layouts.table,
        ),
        database(
            "Corks", wines(2), ("wn", "Wine name"), {"grape": "Varietal", "country": "Origin"},
            {"maker": "Producer", "grape": "Varietal", "year": "Year", "price": "Price"},
            layouts.labelled_list,
        ),
        database(
            "Decanted", wines(3), ("sip", "Search"), {},
            {"maker": "Winery", "region": "Appellation", "year": "Vintage", "price": "Cost"},
            layouts.definitions,
        ),
    ]  # fmt: skip


def other_wine_sites():
    return [
        database(
            "Barrel & Co", wines(4), ("term", "Find"), {"grape": "Grape variety"},
            {"maker": "Maker", "year": "Vintage", "price": "Price"}, layouts.cards,
        ),
        database(
            "Tasting Room", wines(5), ("text", "Search"), {},
            {"maker": "Estate", "grape": "Grapes", "region": "Area", "year": "Harvest"},
            layouts.table,
        ),
    ]  # fmt: skip


def lookalikes():
    """They share most of their fields with wine."""
    columns = {"maker": "Producer", "country": "Country", "year": "Year", "price": "Price"}
    return [
        database(
            "Rind", goods(6, ["Cheddar", "Brie", "Gouda"], ["Cow", "Goat"]), ("q", "Search"),
            {"country": "Origin"}, {**columns, "kind": "Milk"}, layouts.labelled_list,
        ),
        database(
            "Spokes", goods(7, ["Tourer", "Racer", "Tandem"], ["Steel", "Carbon"]), ("q", "Name"),
            {"kind": "Frame"}, {**columns, "kind": "Frame"}, layouts.table,
        ),
    ]  # fmt: skip
