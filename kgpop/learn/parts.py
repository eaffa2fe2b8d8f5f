"""Parts that the networks of both extractors are made of."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from kgpop.errors import KgpopError

# On a CPU, plain attention trains a third faster than the fused kernel.
BUILD: dict[str, Any] = {
    "attn_implementation": "eager",
    "dtype": torch.float32,
    "trust_remote_code": False,
}


@contextmanager
def loading(name: str) -> Iterator[tuple[Any, Any]]:
    """A pretrained encoder's tokenizer and configuration, for loading its weights with."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        config.attention_probs_dropout_prob = 0.0
        yield transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False), config
    except (OSError, ValueError) as error:
        raise KgpopError(f"cannot load the encoder {name}: {str(error).splitlines()[0]}") from error


def focused(losses: Tensor, gamma: float) -> Tensor:
    """Cross-entropies as focal losses, in which what is already right counts for little."""
    return losses * (1 - (-losses).exp()).clamp(min=1e-6) ** gamma if gamma else losses


def binary_loss(logits: Tensor, targets: Tensor, gamma: float = 0.0) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits.float(), targets, reduction="none")
    return focused(losses, gamma)


def use_byte_dropout(network: nn.Module) -> None:
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.Dropout):
            network.set_submodule(name, ByteDropout(module.p))


class ByteDropout(nn.Module):
    """Dropout from one random byte a value; torch's own takes a tenth of a CPU training step."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.p = rate  # transformers reads it
        self.dropped = round(rate * 256)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.dropped:
            return values
        words = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device)
        noise = words.random_(-(2**63), None).view(torch.uint8)[: values.numel()].view(values.shape)
        return values * (noise >= self.dropped).to(values.dtype).mul_(256 / (256 - self.dropped))
