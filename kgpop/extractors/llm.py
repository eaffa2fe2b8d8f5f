"""L-SEE: one prompt for a sentence's classes, and one for the properties of those classes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from kgpop.chat import Chat
from kgpop.chat.question import (
    INVENTED,
    TEXT,
    UNFOUND_EVENT,
    UNFOUND_VALUE,
    BadReplyError,
    Question,
    list_of,
    one_of,
    part,
    record,
    strings,
)
from kgpop.events import MODALITIES, Json, Mention, Span, Value
from kgpop.extractors.asking.codebook import Codebook, names_for
from kgpop.extractors.asking.spans import locate
from kgpop.extractors.asking.voters import toss
from kgpop.gazetteer import INTERNATIONAL, countries_by_code
from kgpop.ontology import EventClass, Range
from kgpop.triggers import Entry, Lexicon
from kgpop.triggers.words import as_words

_ROLES = "BUS COP CRM CVL EDU GOV IGO JUD LAB LEG MED MIL NGO OPP PTY REB REF REL SPY UAF".split()  # noqa: SIM905
_MOST_CLASSES, _MOST_EVENTS, _MOST_VALUES = 12, 12, 30
_TOKENS_A_CLASS = 600


class TwoPrompts:
    def __init__(self, codebook: Codebook, chat: Chat) -> None:
        self._codebook, self._chat = codebook, chat
        self._names = names_for(codebook.sought)
        self._classes = {self._names[known.id]: known for known in codebook.sought}
        self._class_ids = _ids_by_name(self._names)
        self._instructions = chat.prompts.render("classes", classes=self._classes)
        self._property_names = {c.id: names_for(codebook.properties(c.id)) for c in codebook.sought}
        self._properties_question("A faulty template is to fail early.", codebook.sought[:1])

    def __call__(self, sentence: str) -> list[Mention]:
        data, names = {"sentence": sentence}, list(self._classes)
        guessed = [names[toss(data) // 2 % len(names)]] * (toss(data) % 2)
        schema = record({"classes": list_of(one_of(names), min(len(names), _MOST_CLASSES))})
        question = Question(
            "classes",
            self._instructions,
            data,
            schema,
            self._read_classes,
            {"classes": guessed},
            250,
        )
        found = self._chat.ask(question).value
        return self._chat.ask(self._properties_question(sentence, found)).value if found else []

    def _read_classes(self, reply: Json, dropped: list[str]) -> list[EventClass]:
        found = [_id_of(name, self._class_ids) for name in strings(reply, "classes")]
        if found and not any(found):
            raise BadReplyError("all its classes are invented")
        dropped += [INVENTED] * found.count(None)
        return [known for known in self._codebook.sought if known.id in found]

    def _properties_question(
        self, sentence: str, found: list[EventClass]
    ) -> Question[list[Mention]]:
        classes = {self._names[known.id]: known for known in found}
        properties = {
            name: {self._property_names[c.id][p.id]: p for p in self._codebook.properties(c.id)}
            for name, c in classes.items()
        }
        has_actors = any(p.range is Range.ACTOR for ps in properties.values() for p in ps.values())
        word = {"text": sentence.split()[0], "before": "of a few words"}
        guess = {
            name: [
                word | {"values": [word | {"property": p, "alleged": False} for p in list(ps)[:3]]}
            ]
            for name, ps in properties.items()
        }
        return Question(
            "properties",
            self._chat.prompts.render(
                "properties", classes=classes, properties=properties, has_actors=has_actors
            ),
            {"sentence": sentence},
            record({name: _events_schema(list(properties[name]), has_actors) for name in classes}),
            partial(self._read_events, sentence, found),
            guess,
            _TOKENS_A_CLASS * len(classes),
        )

    def _read_events(
        self, sentence: str, asked: list[EventClass], reply: Json, dropped: list[str]
    ) -> list[Mention]:
        if not isinstance(reply, dict):
            raise BadReplyError("it is not an object")
        named = {name: _id_of(name, self._class_ids) for name in reply}
        answered = {name: c for name, class_id in named.items() for c in asked if c.id == class_id}
        if not answered:
            raise BadReplyError("it has none of the classes that were asked about")
        dropped += [INVENTED] * (len(named) - len(answered))
        mentions: dict[tuple[str, Span, tuple[Value, ...]], Mention] = {}
        for name, known in answered.items():
            for event in part(reply, name, list):
                modality = part(event, "modality", str, "actual").strip().lower()
                if modality not in MODALITIES:
                    raise BadReplyError("a modality is none of those offered")
                if span := _aligned(sentence, event, None) or _inflected(sentence, event):
                    given = part(event, "values", list)
                    values = tuple(
                        dict.fromkeys(self._values(sentence, span, known, given, dropped))
                    )
                    mentions.setdefault(
                        (known.id, span, values), Mention(known.id, span, values, modality)
                    )
                else:
                    dropped.append(UNFOUND_EVENT)
        if not mentions and UNFOUND_EVENT in dropped:
            raise BadReplyError("none of its events is in the text")
        return list(mentions.values())

    def _values(
        self,
        sentence: str,
        trigger: Span,
        known: EventClass,
        given: Iterable[Json],
        dropped: list[str],
    ) -> Iterator[Value]:
        ids = _ids_by_name(self._property_names[known.id])
        actors = {p.id for p in self._codebook.properties(known.id) if p.range is Range.ACTOR}
        for value in given:
            name = _id_of(part(value, "property", str), ids)
            span = _aligned(sentence, value, trigger)
            if name is None or span is None:
                dropped.append(UNFOUND_VALUE if name else INVENTED)
                continue
            country, role = (
                part(value, fact, str, "").strip().upper() if name in actors else ""
                for fact in ("country", "role")
            )
            yield Value(
                name,
                span,
                "alleged" if part(value, "alleged", bool, False) else None,
                country=country if country in (INTERNATIONAL, *countries_by_code()) else None,
                role=role if role in _ROLES else None,
            )


def _ids_by_name(names: Mapping[str, str]) -> dict[str, str]:
    return {term.casefold(): term for term in names} | {n.casefold(): t for t, n in names.items()}


def _id_of(name: str, ids: Mapping[str, str]) -> str | None:
    written = name.strip().casefold()
    return ids.get(written) or ids.get(written.removesuffix("s"))


def _inflected(sentence: str, event: Json) -> Span | None:
    """Models like to give "arrest" for "arrested"."""
    matches = Lexicon({"": Entry("", (as_words(event["text"]),))}).matches(sentence)
    return next((match.span for match in matches), None)


def _aligned(sentence: str, quoted: Json, near: Span | None) -> Span | None:
    return locate(sentence, part(quoted, "text", str), part(quoted, "before", str, ""), near)


def _events_schema(properties: list[str], has_actors: bool) -> Json:
    """Written out in full, since llama.cpp mishandles references."""
    quoted = {"text": TEXT, "before": TEXT}
    value = {"property": one_of(properties or [""]), **quoted, "alleged": {"type": "boolean"}}
    value |= {"country": TEXT, "role": one_of(["", *_ROLES])} if has_actors else {}
    values = list_of(record(value), _MOST_VALUES if properties else 0)
    return list_of(
        record({**quoted, "modality": one_of(MODALITIES), "values": values}), _MOST_EVENTS
    )
