"""The network that training starts from: a pretrained encoder, or an earlier kgpop model."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import transformers
from tokenizers import Tokenizer

from kgpop.errors import KgpopError
from kgpop.events import AGENT, PATIENT
from kgpop.extractors.tagger.labels import Head, Labels
from kgpop.extractors.tagger.model import load_model
from kgpop.extractors.tagger.windows import WINDOW, prepare_tokenizer
from kgpop.files import StrPath, read_text
from kgpop.learn.parts import BUILD, loading
from kgpop.learn.tagger.network import TaggerNetwork, output_rows
from kgpop.learn.tagger.quantise import dequantised_weights
from kgpop.ontology import Ontology

ENCODER_CONFIG = "encoder.json"


class Start(NamedTuple):
    network: TaggerNetwork
    tokenizer: Tokenizer
    mask_id: int


def from_encoder(name: str, labels: Labels, ontologies: Sequence[Ontology]) -> Start:
    with loading(name) as (tokenizer, config):
        config.mask_token_id = tokenizer.mask_token_id
        transformer = transformers.AutoModel.from_pretrained(name, config=config, **BUILD)
    long_enough = getattr(config, "max_position_embeddings", 512) >= WINDOW + 4
    if config.mask_token_id is None or len(tokenizer("")["input_ids"]) != 2 or not long_enough:
        raise KgpopError(f"{name} is not a BERT-like encoder that reads {WINDOW + 4} tokens")
    network = TaggerNetwork(transformer, labels, ontologies)
    return Start(network, prepare_tokenizer(tokenizer.backend_tokenizer), config.mask_token_id)


def from_model(source: StrPath, labels: Labels, ontologies: Sequence[Ontology]) -> Start:
    """Outputs that the earlier model has, by name or in a like ontology, start from its weights."""
    model = load_model(source)
    config = transformers.AutoConfig.for_model(
        **json.loads(read_text(model.folder.path / ENCODER_CONFIG))
    )
    transformer = transformers.AutoModel.from_config(config, **BUILD)  # type: ignore[no-untyped-call]
    network = TaggerNetwork(transformer, labels, ontologies)
    earlier, wanted = output_rows(model.labels, model.ontologies), output_rows(labels, ontologies)
    weights = network.state_dict()
    likest = {head.ontology: _likest(head, model.labels.heads) for head in labels.heads}
    for name, saved in dequantised_weights(model.folder.path).items():
        layer = name.rpartition(".")[0]
        if layer in wanted:
            rows = {key: row for row, key in enumerate(earlier[layer])}
            keys = wanted[layer]
            if not layer.startswith("actors"):
                keys = [_renamed(key, likest) for key in keys]
            shared = [row for row, key in enumerate(keys) if key in rows]
            weights[name][shared] = saved[[rows[keys[row]] for row in shared]]
        elif name in weights:
            weights[name].copy_(saved)
    return Start(network, model.tokenizer, config.mask_token_id)


def _likest(head: Head, earlier: Sequence[Head]) -> str:
    """A new dyadic codebook need not learn again what an agent and a patient are."""
    if any(other.ontology == head.ontology for other in earlier):
        return head.ontology
    dyadic = (other for other in earlier if {AGENT, PATIENT} <= {*other.slots} & {*head.slots})
    return next(dyadic, head).ontology


def _renamed(key: Any, names: Mapping[str, str]) -> Any:
    return names[key] if isinstance(key, str) else (names[key[0]], *key[1:])


def save_encoder(start: Start, folder: Path) -> None:
    start.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    transformer: Any = start.network.encoder.transformer
    transformer.config.to_json_file(folder / ENCODER_CONFIG)
