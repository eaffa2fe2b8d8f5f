"""Rebuild kgpop/linking/cities.tsv: Wikidata's ids of capitals and large cities.

    python scripts/build_cities.py ENTITIES.tsv.gz

The table has the columns qid, label, aliases, kind, description and population. A city is kept only
where the gazetteer knows its name in the same country, so that both agree on what the name means.
"""

import csv
import gzip
import sys

from kgpop.gazetteer import Kind, countries
from kgpop.gazetteer.names import name_key
from kgpop.gazetteer.tables import index
from kgpop.linking.cities import TABLE
from kgpop.linking.items import make_item

LARGE = 250_000


def cities(path):
    capitals = {(country.capital, country.code) for country in countries()}
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            is_city = row["kind"] == "city" or row["description"].lower().startswith(
                ("capital", "city")
            )
            if not is_city or row["kind"] not in ("city", "region"):
                continue
            item, _ = make_item(row["qid"], row.items())
            country = item.country or next(iter(meanings(item.label)), None)
            is_capital = (item.label, country) in capitals and "capital" in item.description.lower()
            is_large = float(row["population"] or 0) >= LARGE
            aliases = [name for name in row["aliases"].split("|") if meanings(name) == [country]]
            if (is_capital or is_large) and (country in meanings(item.label) or aliases):
                names = dict.fromkeys(
                    [item.label, *(name for name in aliases if not name.isupper())]
                )
                yield (
                    country,
                    item.label,
                    -max(item.popularity, 0.6 * is_capital),
                    row["qid"],
                    names,
                )


def meanings(name):
    entries = index().get(name_key(name), ())
    return [e.country for e in entries if e.kind in (Kind.PLACE, Kind.LANDMARK) and not e.is_state]


def main(path):
    rows = {}
    for country, label, popularity, qid, names in sorted(cities(path), key=lambda row: row[:4]):
        rows.setdefault(
            (country, label), f"{qid}\t{country}\t{-popularity:.2f}\t{'|'.join(names)}\n"
        )
    TABLE.write_text("".join(["wikidata\tcountry\tpopularity\tnames\n", *rows.values()]), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
