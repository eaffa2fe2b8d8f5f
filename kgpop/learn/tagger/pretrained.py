"""The network that training starts from: a pretrained encoder, or an earlier kgpop model."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import transformers
from tokenizers import Tokenizer

from kgpop.errors import KgpopError
from kgpop.extractors.tagger.labels import Labels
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
    """Outputs that the earlier model shares by name keep their weights; new ones start afresh."""
    model = load_model(source)
    config = transformers.AutoConfig.for_model(
        **json.loads(read_text(model.folder.path / ENCODER_CONFIG))
    )
    transformer = transformers.AutoModel.from_config(config, **BUILD)  # type: ignore[no-untyped-call]
    network = TaggerNetwork(transformer, labels, ontologies)
    earlier, wanted = output_rows(model.labels, model.ontologies), output_rows(labels, ontologies)
    weights = network.state_dict()
    for name, saved in dequantised_weights(model.folder.path).items():
        layer = name.rpartition(".")[0]
        if layer in wanted:
            rows = {key: row for row, key in enumerate(earlier[layer])}
            shared = [row for row, key in enumerate(wanted[layer]) if key in rows]
            weights[name][shared] = saved[[rows[wanted[layer][row]] for row in shared]]
        elif name in weights:
            weights[name].copy_(saved)
    return Start(network, model.tokenizer, config.mask_token_id)


def save_encoder(start: Start, folder: Path) -> None:
    start.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    transformer: Any = start.network.encoder.transformer
    transformer.config.to_json_file(folder / ENCODER_CONFIG)
