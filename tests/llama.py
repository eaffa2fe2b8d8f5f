"""A real llama.cpp server on loopback, with a small instruct model."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import gguf
import numpy as np
from helpers import ROOT
from huggingface_hub import hf_hub_download

SERVER = shutil.which("llama-server", path=f"{ROOT / '.llama/bin'}{os.pathsep}{os.environ['PATH']}")
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(name, path):
    """Any Llama-shaped model with SmolLM's tokenizer."""
    from safetensors.torch import load_file

    config, tokenizer, about = (
        json.loads(Path(hf_hub_download(name, file)).read_text())
        for file in ("config.json", "tokenizer.json", "tokenizer_config.json")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary, special = (
        tokenizer["model"]["vocab"],
        {t["content"] for t in tokenizer["added_tokens"]},
    )
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types(
        [kinds.CONTROL if token in special else kinds.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(about["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, tensor in load_file(hf_hub_download(name, "model.safetensors")).items():
        array, kind = tensor.float().numpy(), None
        if count := heads.get(key.split(".")[-2]):  # llama.cpp rotates neighbours, not halves
            array = array.reshape(count, 2, -1, array.shape[1]).swapaxes(1, 2).reshape(array.shape)
        if array.ndim == 2:
            kind = gguf.GGMLQuantizationType.Q8_0
            array = gguf.quantize(np.ascontiguousarray(array), kind)
        writer.add_tensor(names.get_name(key, (".weight",)), array, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(folder, name=MODEL, context=4096):
    weights = folder / f"{name.rpartition('/')[2]}.gguf"
    if not weights.exists():
        write_gguf(name, weights)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/v1"
    options = f"--host 127.0.0.1 --port {port} -c {context} -np 1 -t 2 --alias {weights.stem}"
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(
            [SERVER, "-m", weights, *options.split()], stdout=log, stderr=log
        ) as server,
    ):
        try:
            while not _is_up(url):
                assert server.poll() is None, (folder / "server.log").read_text()[-2000:]
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


def _is_up(url):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/health").close()
    except OSError:
        return False
    return True
