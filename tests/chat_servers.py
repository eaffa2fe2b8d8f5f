"""An OpenAI-compatible server that follows a script, and a script that answers from gold labels."""

import json
import math
import random
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from servers import Loopback

from kgpop.events import MODALITIES
from kgpop.extractors.asking.codebook import names_for
from kgpop.sentences import flatten, split_sentences


@dataclass
class Request:
    number: int
    path: str
    body: dict
    headers: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def step(self):
        return self.body["response_format"]["json_schema"]["name"]

    @property
    def schema(self):
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def data(self):
        return json.loads(self.body["messages"][1]["content"])


@dataclass
class Said:
    """A completion. A script may also return just its content."""

    content: object
    finish_reason: str = "stop"
    refusal: str | None = None
    prompt_tokens: int | None = None
    cached_tokens: int = 0
    chance: float | None = None


@dataclass
class Error:
    status: int
    message: str = "no"
    code: str | None = None
    headers: dict = field(default_factory=dict)


class ChatServer(Loopback):
    request_queue_size = 64

    def __init__(self, script, models=("scripted",)):
        super().__init__(_Handler)
        self.script, self.models, self.requests = script, models, []
        self.lock, self.open, self.most_open = threading.Lock(), 0, 0
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def asked(self, step):
        return [request for request in self.requests if request.step == step]

    def handle_error(self, request, address):
        """A client that has timed out is gone."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            request = Request(len(server.requests) + 1, self.path, body, self.headers)
            server.requests.append(request)
            server.open += 1
            server.most_open = max(server.most_open, server.open)
        said = server.script(request)
        with server.lock:
            server.open -= 1
        if isinstance(said, Error):
            error = {"message": said.message, "code": said.code}
            self._send(said.status, {"error": error}, said.headers)
        else:
            self._send(200, _completion(said if isinstance(said, Said) else Said(said), body))

    def _send(self, status, payload, headers=()):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(payload).encode())

    def log_message(self, *_):
        pass


def _completion(said, body):
    content = said.content if isinstance(said.content, str | None) else json.dumps(said.content)
    choice = {
        "message": {"role": "assistant", "content": content, "refusal": said.refusal},
        "finish_reason": said.finish_reason,
    }
    if said.chance and body.get("logprobs"):
        pieces = (('{"answer": "', -2.0), (content[12:-2], math.log(said.chance)), ('"}', -2.0))
        choice["logprobs"] = {"content": [{"token": t, "logprob": p} for t, p in pieces]}
    usage = {
        "prompt_tokens": said.prompt_tokens or len(json.dumps(body["messages"])) // 4,
        "completion_tokens": len(content or "") // 4,
        "prompt_tokens_details": {"cached_tokens": said.cached_tokens},
    }
    return {"choices": [choice], "usage": usage}


class Oracle:
    """Answers from labelled records, wrongly in a seeded share `noise` of the samples.

    Its scores show that the steps fit together and what they cost. They are no model's accuracy.
    """

    def __init__(self, records, ontology, noise=0.0, logprobs=False):
        self._ontology, self._noise, self._logprobs = ontology, noise, logprobs
        self._events, self._names = {}, names_for(ontology.classes.values())
        for record in records:
            for sentence in split_sentences(record["text"]):
                self._events[flatten(sentence.text)] = (
                    sentence.start,
                    [
                        event
                        for event in record["events"]
                        if sentence.start <= event["mention"]["start"] < sentence.end
                        if event["class"] in ontology.classes
                    ],
                )

    def __call__(self, request):
        rng = random.Random(f"{request.body['messages']} {request.body['seed']}")
        if hasattr(self, f"_{request.step}"):
            return getattr(self, f"_{request.step}")(request, rng)
        right, wrong = self._votes(request, rng)
        is_wrong = rng.random() < self._noise
        chance = self._noise if is_wrong else 1 - self._noise
        return Said({"answer": wrong if is_wrong else right}, chance=self._logprobs and chance)

    def _votes(self, request, rng):
        data = request.data
        before, words, after = data["sentence"].split("**")
        offset, events = self._events.get(before + words + after, (0, []))
        start = offset + len(before)
        if request.step == "belongs":
            return "no", "yes"
        events = [
            event
            for event in events
            if event["mention"]["start"] < start + len(words) and start < event["mention"]["end"]
            if data.get("class", self._label(event)) == self._label(event)
        ]
        if request.step == "confirm":
            return ("yes", "no") if events else ("no", "yes")
        if request.step == "kind":
            return (self._label(events[0]) if events else "none"), "none"
        if request.step == "modality":
            return (events[0].get("modality", "actual") if events else "actual"), rng.choice(
                MODALITIES
            )
        values = (
            v for event in events for v in self._values(event, before + words + after, offset)
        )
        right = next((v["text"] for v in values if v["property"] == data["property"]), "none")
        return right, rng.choice((before + words + after).split())

    def _label(self, event):
        return self._names[event["class"]]

    def _values(self, event, sentence, offset):
        for value in event["properties"]:
            yield {
                "property": self._ontology.properties[value["property"]].label,
                **_quoted(value, sentence, offset),
                "alleged": value.get("modality") == "alleged",
                "country": value.get("country", ""),
                "role": value.get("role", ""),
            }

    def _classes(self, request, rng):
        events = self._events.get(request.data["sentence"], (0, []))[1]
        return {"classes": sorted({self._label(event) for event in events})}

    def _properties(self, request, rng):
        sentence = request.data["sentence"]
        offset, events = self._events[sentence]
        return {
            name: [
                {
                    **_quoted(event["mention"], sentence, offset),
                    "modality": event.get("modality", "actual"),
                    "values": list(self._values(event, sentence, offset)),
                }
                for event in events
                if self._label(event) == name
            ]
            for name in request.schema["properties"]
        }

    def _forms(self, request, rng):
        return {"verb": "", "words": []}

    def _synonyms(self, request, rng):
        """The class's gold triggers, the common ones most often."""
        triggers = [
            event["mention"]["text"]
            for _, events in self._events.values()
            for event in events
            if f"\n- {self._label(event)}:" in request.instructions
        ]
        return {"words": rng.choices(triggers, k=8) if triggers else []}

    def _split(self, request, rng):
        return {"sentence": request.data["sentence"]}

    _past = _split


def _quoted(span, sentence, offset):
    start, end = span["start"] - offset, span["end"] - offset
    return {"text": sentence[start:end], "before": " ".join(sentence[:start].split()[-3:])}
