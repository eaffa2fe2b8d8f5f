"""A small entailment model in ONNX Runtime. Its graph ships; its weights are fetched once."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from kgpop.defaults import ENTAILMENT
from kgpop.errors import KgpopError
from kgpop.extractors.tagger.model import open_session, session_options
from kgpop.extractors.tagger.windows import prepare_tokenizer
from kgpop.progress import Progress

GRAPH = Path(__file__).with_name("entailment.onnx")
_FILES = ("model.safetensors", "tokenizer.json")
_MOST_TOKENS = 200


class Entailment:
    def __init__(self, source: str, progress: Progress) -> None:
        weights, vocabulary = _files(source, progress)
        try:
            with safe_open(weights, "numpy") as saved:
                arrays = {
                    name: array
                    for key in saved.keys()  # noqa: SIM118
                    for name, array in prepared(key, saved.get_tensor(key)).items()
                }
            self._tokenizer = prepare_tokenizer(Tokenizer.from_file(str(vocabulary)))
            tensors = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, arrays.values()))
            options = session_options()
            options.add_external_initializers(list(arrays), tensors)
            self._session = open_session(GRAPH.read_bytes(), options)
        except Exception as error:  # these three libraries share no narrower one
            raise KgpopError(f"{source} does not hold a model like {ENTAILMENT}") from error
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self.fingerprint = hashlib.sha256(arrays["classifier.weight"].tobytes()).hexdigest()[:16]
        self.logit = lru_cache(maxsize=4096)(self._logit)

    def _logit(self, premise: str, hypothesis: str) -> float:
        """One pair a call: int8 scales come from the whole input, and must not mix texts."""
        ids = np.array(self._tokenizer.encode(premise, hypothesis).ids, np.int64)
        return float(self._session.run(None, {"ids": ids})[0])


def prepared(name: str, array: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """A saved tensor as the graph takes it: a matrix as int8, with a scale for each output."""
    if "word_embeddings" in name:
        return {name: array.astype(np.float16, copy=False)}
    array = array.astype(np.float32)
    if array.ndim == 1 or "embeddings" in name:
        return {name: array}
    scales = np.abs(array).max(1) / 127
    return {name: (array.T / scales).round().astype(np.int8, order="C"), f"{name}_scales": scales}


def _files(source: str, progress: Progress) -> list[Path]:
    if Path(source).is_dir():
        return [Path(source, name) for name in _FILES]
    try:
        kept = [huggingface_hub.try_to_load_from_cache(source, name) for name in _FILES]
        if not all(isinstance(path, str) for path in kept):
            progress.note(f"Downloading {source} (150 MB), this once. No text is sent.")
            kept = [huggingface_hub.hf_hub_download(source, name) for name in _FILES]
    except Exception as error:  # the hub's client raises its transport's errors too
        raise KgpopError(
            f"cannot download {source}: {str(error).splitlines()[0]:.200} Give a folder with its "
            f"{' and '.join(_FILES)} as --entailment, or do without by --entailment none."
        ) from error
    return [Path(str(path)) for path in kept]
