"""The llm and zero-shot extractors, put together from their steps."""

import hashlib
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from kgpop import defaults
from kgpop.errors import HaltedError, KgpopError
from kgpop.events import Json
from kgpop.extractors.asking import Asking, Finder
from kgpop.extractors.asking.affiliation import Affiliation
from kgpop.extractors.asking.codebook import Codebook
from kgpop.extractors.asking.geocoder import Geocoder
from kgpop.extractors.asking.judge import Judge
from kgpop.extractors.asking.kinds import Kinds
from kgpop.extractors.asking.options import AskOptions
from kgpop.extractors.tagger.model import allowed_cores, load_model
from kgpop.extractors.zeroshot.heads import Heads
from kgpop.files import StrPath, read_text
from kgpop.ontology import Ontology, Range
from kgpop.progress import Progress
from kgpop.remote import Address, Cache, cache_folder
from kgpop.triggers import Lexicon
from kgpop.triggers.entries import from_wordnet
from kgpop.triggers.file import Builder, open_lexicon

if TYPE_CHECKING:
    from kgpop.chat import Chat

_NO_ENTAILMENT = "none"


class Assembly:
    def __init__(
        self,
        ontologies: Sequence[Ontology],
        model: StrPath,
        options: AskOptions,
        progress: Progress,
    ) -> None:
        if not ontologies:
            raise KgpopError("give the classes to look for: --ontology CODEBOOK.yaml")
        self._ontologies, self._options, self._progress = ontologies, options, progress
        self._codebook = Codebook(ontologies)
        self._groups = _groups(options.affiliation)
        self._cache = Cache(Path(options.cache or cache_folder()) / "answers.sqlite")
        self._settings: Json = {"affiliation": self._groups or defaults.AFFILIATION}
        self._made_of: list[object] = [ontology.turtle for ontology in ontologies]
        self._load = cache(load_model)
        self._tagger = partial(self._load, defaults.MODEL if options.endpoint else str(model))
        self._lexicon: Lexicon | None = None
        self.chat: Chat | None = None
        if options.endpoint is not None:
            self.chat = _open_chat(options.endpoint, model, options, self._cache)
        elif model != defaults.MODEL and not os.path.isdir(model):
            raise KgpopError(f"no model at {model}. A language model's name needs an --endpoint.")

    def extractor(self, name: str) -> Asking:
        options, codebook, chat = self._options, self._codebook, self.chat
        geocoder = None
        if options.geocoder is not None:
            geocoder = Geocoder(options.geocoder, options.contact, self._cache)
            self._settings["geocoder"] = geocoder.address.name
        if undated := [
            known.id
            for known in codebook.classes.values()
            if all(p.range is not Range.DATE for p in codebook.properties(known.id))
        ]:
            self._progress.note(
                f"Events of {', '.join(undated):.80} take their document's date. To read dates in "
                "the text, give them `properties: [agent, patient, time, place]`."
            )
        finders, judge = self._remote(name, chat) if chat else self._local()
        if judge is None and (codebook.kinds or self._groups or geocoder):
            raise KgpopError("a parent, --affiliation and --geocoder need the entailment model")
        if judge and codebook.kinds:
            finders.append(Kinds(codebook, self._load(defaults.MODEL), judge))
        affiliation = Affiliation(
            codebook,
            judge,
            self._groups,
            bool(chat) and name == defaults.ZERO_SHOT and not self._groups,
            None if options.dry_run else geocoder,
        )
        run = {
            "extractor": name,
            "model": chat.model if chat else self._tagger().folder.name,
            "fingerprint": hashlib.sha256(repr(self._made_of).encode()).hexdigest()[:16],
            "settings": self._settings,
        }
        threads = options.concurrency if chat else allowed_cores()
        return Asking(self._ontologies, run, finders, affiliation, threads, chat, self._lexicon)

    def lexicon(self) -> Lexicon:
        options, build = self._options, self._builder()
        path = Path(options.lexicon) if options.lexicon else None
        found = open_lexicon(
            path, self._codebook.sought, build, self._progress, not options.dry_run
        )
        self._made_of.append(found.entries)
        self._lexicon = found
        return found

    def _builder(self) -> Builder:
        if self.chat is None:
            return lambda classes: list(map(from_wordnet, classes))
        from kgpop.extractors.zeroshot.synonyms import Sampler

        drawing = {
            name: getattr(self._options, name) for name in ("draws", "temperature", "min_seen")
        }
        self._settings |= drawing
        return partial(
            Sampler(self.chat, **drawing).entries, self._options.concurrency, self._progress
        )

    def _remote(self, name: str, chat: "Chat") -> tuple[list[Finder], Judge | None]:
        from kgpop.extractors.asking.voters import Voters

        self._settings |= {"endpoint": chat.address.name, "votes": self._options.votes}
        self._made_of += [chat.model, chat.prompts.fingerprint]
        voters = Voters(chat, self._options.votes)
        if not self._codebook.sought:
            return [], voters
        if name == defaults.LLM:
            from kgpop.extractors.llm import TwoPrompts

            return [TwoPrompts(self._codebook, chat)], voters
        from kgpop.extractors.zeroshot.monte_carlo import MonteCarlo

        try:
            lexicon = self.lexicon()
        except HaltedError:  # the extractor has stopped, and says so for each text
            return [], voters
        return [MonteCarlo(self._codebook, lexicon, voters, Heads(self._tagger()))], voters

    def _local(self) -> tuple[list[Finder], Judge | None]:
        from kgpop.extractors.zeroshot.entailment import Entailment
        from kgpop.extractors.zeroshot.local import LocalFinder
        from kgpop.extractors.zeroshot.local_judge import LocalJudge

        codebook, source = self._codebook, self._options.entailment
        with ThreadPoolExecutor(1) as pool:  # each takes a second
            words = pool.submit(self.lexicon)
            heads = Heads(self._tagger())
            entailment = (
                None if source.lower() == _NO_ENTAILMENT else Entailment(source, self._progress)
            )
        lexicon, judge = words.result(), LocalJudge(entailment) if entailment else None
        self._settings["entailment"] = (
            Path(source).resolve().name if os.path.isdir(source) else source
        )
        self._made_of += [self._tagger().folder.run({}), entailment and entailment.fingerprint]
        asked = {p.label: p for known in codebook.sought for p in codebook.properties(known.id)}
        if empty := [label for label, known in asked.items() if not heads.slot_for(known)]:
            self._progress.note(
                f"Without an --endpoint these properties stay empty: {', '.join(empty):.200}."
            )
        return [LocalFinder(codebook, lexicon, heads, judge)] if codebook.sought else [], judge


def _open_chat(url: str, model: StrPath, options: AskOptions, answers: Cache) -> "Chat":
    from kgpop.chat import Chat
    from kgpop.chat.connection import Connection
    from kgpop.chat.meter import Meter, Prices
    from kgpop.chat.prompts import Prompts

    address, prompts = Address(url, "--endpoint"), Prompts(options.prompts)
    prices = None if options.price is None else Prices.of(options.price)
    meter = Meter(prices, options.max_cost, options.max_requests, options.dry_run)
    connection = Connection(address, options.api_key_env, options.timeout, meter)
    name = None if model == defaults.MODEL else str(model)
    return Chat(address, connection, name, meter, answers, prompts)


def _groups(given: StrPath | Sequence[str]) -> str | list[str]:
    """A category, or a list of names. For countries alone the list is empty."""
    if isinstance(given, str | os.PathLike):
        if isinstance(given, os.PathLike) or re.search(r"\.txt$", given) or os.path.isfile(given):
            given = read_text(given).splitlines()
        elif re.search("[,;]|^[A-Z].*[^s]$", given):
            given = re.split("[,;]", given)
        elif given.strip():
            return (
                [] if given.strip().lower() in (defaults.AFFILIATION, "country") else given.strip()
            )
    names = list(dict.fromkeys(filter(None, map(str.strip, given))))
    if not names:
        raise KgpopError("--affiliation needs a category, names with commas, or a file of names")
    return names
