"""The default linker's items: capitals and large cities."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from kgpop.files import read_text
from kgpop.gazetteer.names import fold_name
from kgpop.linking.items import PLACE, Candidate, Item
from kgpop.namespaces import WD

TABLE = Path(__file__).with_name("cities.tsv")


class Cities:
    is_wikidata = True

    def __init__(self) -> None:
        self._named = defaultdict(list)
        for line in read_text(TABLE).splitlines()[1:]:
            qid, country, popularity, *names = line.replace("|", "\t").split("\t")
            item = Item(WD + qid, names[0], PLACE, country, "", float(popularity))
            for name in names:
                self._named[fold_name(name)].append(Candidate(name, item))

    def find(self, names: Collection[str]) -> dict[str, list[Candidate]]:
        return {name: self._named.get(fold_name(name), []) for name in names}
