#!/usr/bin/env python3
"""Write a labelled corpus of result pages from column_layouts.toml, for `fit_columns.py`.

pip install faker
python tools/write_column_pages.py FOLDER [LAYOUTS]
"""

import gzip
import json
import random
import re
import sys
import tomllib
import zlib
from pathlib import Path
from string import Template

from faker import Faker

LAYOUTS = Path(__file__).with_name("column_layouts.toml")
PAGES_PER_LAYOUT = 2
LOCALES = {
    "en": ("en_US", "Austin, TX|Leeds|Toronto, Ontario, Canada|Pune|Remote|Perth WA|Dayton, Ohio"),
    "de": ("de_DE", "Kassel|München|10115 Berlin|Ulm|Wien|Bonn, Köln"),
    "fr": ("fr_FR", "Nantes|Paris (75)|Lille|Vannes|Genève"),
    "es": ("es_ES", "Sevilla|Madrid|Vigo|Bogotá|Gijón"),
    "it": ("it_IT", "Torino|Milano|Bari|Lucca|Roma"),
    "nl": ("nl_NL", "Utrecht|Breda|Den Haag|Gent|Zwolle"),
    "sv": ("sv_SE", "Malmö|Göteborg|Umeå|Lund"),
    "pl": ("pl_PL", "Kraków|Warszawa, Wola|Gdańsk|Łódź"),
    "cs": ("cs_CZ", "Brno|Praha|Plzeň"),
    "tr": ("tr_TR", "İzmir|Ankara|Bursa"),
    "ru": ("ru_RU", "Казань|Москва|Пермь|Санкт-Петербург"),
    "zh": ("zh_CN", "上海-浦东新区|武汉|南京|苏州"),
    "ja": ("ja_JP", "東京都港区|大阪府|福岡県福岡市|札幌市"),
    "ko": ("ko_KR", "서울 강남구|부산|대전 유성구|인천"),
}
CHOICES = {
    "format": "Paperback|Hardcover|Large print|Audio CD|Graphic Novel|eBook",
    "genre": "Natural History|Crime|Travel Writing|Young Adult|Cookery|Science Fiction",
    "series": "Harbour Mysteries|Modern Classics|The Long Road|Field Guides|Red Moon Saga",
    "branch": "Central Library|North Branch|Main Stacks|Reading Room",
    "stock": "In stock|On loan|On shelf|Checked out",
    "kind": "Full-time|Part-time|Contract|Internship",
    "mode": "Hybrid|On-site|Flexible",
    "team": "Engineering|Sales|Customer Success|Finance|Growth|Quality|People Operations",
    "unit": "Student Affairs|Physics|Facilities Management|Global Markets|Oncology|Field Ops",
    "skill": "Python|Excel|React|Welding|SQL|Figma",
    "skill2": "Java|Payroll|Docker|Forklift",
    "coded": "US-TX-Austin|US-GA-Decatur|CA-ON-Toronto|USA - Ohio - Dayton|IND.Pune|UK-Leeds",
    "remote": "Remote|Anywhere in the World|Remote - US|Europe|USA Only|Remote (EMEA)",
    "ago": "2 days ago|Today|3 weeks ago",
}
SHARED = (
    ("author", "inverted", "upper", "location", "places"),
    ("company", "publisher"),
    *[()] * 6,
)
LABELS = {"inverted": "author", "upper": "author", "sum": "price"}
LABELS |= dict.fromkeys(("places", "coded", "remote", "seat"), "location")
LABELS |= {name: name for name in ("author", "year", "price", "publisher", "company", "location")}


def invented(chance: random.Random) -> str:
    """A name that no list has."""
    sounds = (chance.choice("bdklmnrstvz") + chance.choice("aeiou") for _ in range(3))
    return "".join(sounds).title()


def values_of(fake: Faker, language: str, style: random.Random, n: int) -> dict[str, str]:
    """One record's values. `style` is the same for all of a page's records."""
    chance = fake.random
    is_latin = language not in ("ru", "zh", "ja", "ko")
    rare = is_latin and chance.random() < style.choice((0.1, 0.3, 0.5))
    given, family = invented(chance) if rare else fake.first_name(), fake.last_name()
    author = f"{given} {family}" if language not in ("zh", "ja", "ko") else family + given
    towns = LOCALES[language][1].split("|")
    is_brand = chance.random() < style.choice((0.3, 0.7, 1)) and is_latin
    brand = f"{invented(chance)} {chance.choice(('', '', 'Health', 'Labs', 'Foods'))}".strip()
    house = {"zh": "出版社", "ja": "書店", "ko": "출판"}.get(language)
    year = chance.randint(1950, 2024)
    stamp = f"2025-0{chance.randint(1, 9)}-1{chance.randint(0, 9)}"
    return {name: chance.choice(listed.split("|")) for name, listed in CHOICES.items()} | {
        "n": str(n),
        "author": author,
        "inverted": f"{family}, {given}",
        "upper": author.upper(),
        "other": f"{fake.first_name()} {fake.last_name()}",
        "publisher": fake.last_name() + (house or chance.choice(("", "", " Press", " Books"))),
        "company": brand if is_brand else fake.company().replace('"', ""),
        "location": invented(chance) if rare and chance.random() < 0.6 else chance.choice(towns),
        "town": chance.choice(towns).partition(",")[0],
        "seat": chance.choice(towns),
        "year": str(year),
        "stamp": stamp,
        "time": f"{stamp}T10:15:00Z",
        "shelf": f"PR{chance.randint(100, 999)} .B{n} {year + 1}",
        "pages": str(chance.randint(90, 700)),
        "sum": f"{(euros := chance.randint(5, 40))}.99",
        "price": f"€{euros}.99",
        "old": f"€{euros + 5}.50",
        "places": style.choice(("; ", " / ", ", ", " or ")).join(
            chance.sample(towns, chance.randint(1, 3))
        ),
        "pay": f"${chance.randint(40, 90)},000 a year",
        "blurb": fake.sentence(14),
    }


def page_of(topic: str, layout: str, seed: str) -> tuple[str, list[str], list[dict[str, str]]]:
    """A page's text, with its records' titles and labels."""
    language, layout = (layout[:2], layout[3:]) if layout[2] == ":" else ("en", layout)
    fake = Faker(LOCALES[language][0])
    fake.seed_instance(seed)
    head, is_table, layout = layout.rpartition("||")
    rows, titles, labels, first = [], [], [], {}
    shared = fake.random.choice(SHARED)
    for n in range(fake.random.choice((4, 8, 12))):
        values = values_of(fake, language, random.Random(seed), n)
        # A search for an author, an employer or a town gives all of its records that value.
        first = first or values
        values |= {name: first[name] for name in shared}
        titles.append(title := f"The garden of {invented(fake.random)} and its keepers")
        shown = re.sub(r"\[\[(.*?)\]\]", lambda m: m[1] * (fake.random.random() < 0.6), layout)
        used = Template(shown).get_identifiers()
        labels.append({LABELS[name]: values[name] for name in used if name in LABELS})
        link = f'<a href="/item/{n}">{title}</a>'
        row = Template(shown).substitute(values, title=title, a=link, link=f"<h3>{link}</h3>")
        is_json = layout.startswith('"')
        rows.append(f'{{"title": "{title}", "url": "/item/{n}", {row}}}' if is_json else row)
    if layout.startswith('"'):
        return f'{{"results": [{", ".join(rows)}]}}', titles, labels
    items = "".join(f'<div class="result">{row}</div>' for row in rows)
    if is_table:
        items = f"<table>{''.join(f'<tr>{row}</tr>' for row in (head, *rows) if row)}</table>"
    top = f"<title>{topic} search</title><p>{len(rows)} results for garden</p>"
    return f"<html>{top}<div>{items}</div></html>", titles, labels


def main(folder: Path, layouts_file: Path = LAYOUTS) -> None:
    (folder / "pages").mkdir(parents=True, exist_ok=True)
    lines = []
    for topic, layouts in tomllib.loads(layouts_file.read_text(encoding="utf-8")).items():
        for layout in layouts:
            for copy in range(PAGES_PER_LAYOUT):
                name = f"{topic}{zlib.crc32(layout.encode()):08x}-{copy}"
                text, titles, labels = page_of(topic, layout, name)
                (folder / "pages" / f"{name}.html.gz").write_bytes(gzip.compress(text.encode()))
                truth = {"id": name, "url": "https://a.example/s?q=garden", "query": "garden"}
                truth |= {"topic": topic, "encoding": "utf-8", "is_fully_labelled": True}
                lines.append(json.dumps(truth | {"titles": titles, "attributes": labels}))
    (folder / "truth.jsonl").write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
