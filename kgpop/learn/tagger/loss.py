"""The training loss of one batch."""

import torch
from torch import Tensor
from torch.nn import functional

from kgpop.extractors.tagger.labels import INSIDE, Labels
from kgpop.learn.parts import binary_loss, focused
from kgpop.learn.tagger.network import TaggerNetwork

_NEVER = -1e4
_TOPIC_WEIGHT = 0.5
# Labels are noisy, and a network that is sure of each learns the noise.
_SMOOTHING = 0.1
_ANCHOR_WEIGHT, _TAG_WEIGHT, _MODALITY_WEIGHT, _ACTOR_WEIGHT = 1.5, 0.4, 0.6, 0.25


def batch_loss(
    network: TaggerNetwork, labels: Labels, batch: dict[str, Tensor], gamma: float = 0.0
) -> Tensor:
    """With `gamma`, anchors and classes have focal losses."""
    padded = None if batch["mask"].all() else batch["mask"]
    states, anchors = network.encoder(batch["ids"], batch["shapes"], padded)
    counted = batch["words"][..., None] * batch["looked_for"][:, None]
    loss = _ANCHOR_WEIGHT * (binary_loss(anchors, batch["anchors"], gamma) * counted).sum()
    if len(batch["events"]):
        loss = loss + _event_loss(network, labels, states, batch, gamma)
    if len(batch["actors"]):
        loss = loss + _ACTOR_WEIGHT * _actor_loss(network, states, batch)
    return loss / len(states)


def _event_loss(
    network: TaggerNetwork, labels: Labels, states: Tensor, batch: dict[str, Tensor], gamma: float
) -> Tensor:
    rows, anchors, heads, modality = batch["events"].T
    classes, several, modalities, tags = network.events(
        states[rows], anchors, heads, batch["mask"][rows]
    )
    sizes = torch.tensor([len(head.classes) for head in labels.heads], device=states.device)
    foreign = torch.repeat_interleave(sizes) != heads[:, None]
    counted = batch["words"][rows][..., None] * batch["allowed"][:, None]
    # Where a span begins and whether it is alleged matter only inside one.
    within = counted * batch["tags"][..., INSIDE]

    targets = batch["classes"].lerp(~foreign / sizes[heads, None], _SMOOTHING)

    def class_loss(logits: Tensor) -> Tensor:
        own = logits.float().masked_fill(foreign, _NEVER)
        return focused(functional.cross_entropy(own, targets, reduction="none"), gamma).sum()

    weights = torch.stack([counted, within, within], -1)
    return (
        class_loss(classes)
        + _TOPIC_WEIGHT * class_loss(network.events.read_topic(states[rows], batch["mask"][rows]))
        + binary_loss(several, (batch["classes"].amax(1) < 1).float()).sum()
        + _MODALITY_WEIGHT * functional.cross_entropy(modalities.float(), modality, reduction="sum")
        + _TAG_WEIGHT * (binary_loss(tags, batch["tags"]) * weights).sum()
    )


def _actor_loss(network: TaggerNetwork, states: Tensor, batch: dict[str, Tensor]) -> Tensor:
    rows, firsts, lasts, role, country = batch["actors"].T
    roles, direct, pointed = network.actors(states[rows], firsts, lasts)
    told = batch["told"][rows]
    logits = torch.cat([direct.float(), pointed.float().masked_fill(told == 0, _NEVER)], 1)
    numbers = torch.arange(direct.shape[1], device=states.device).expand(len(rows), -1)
    wrong = torch.cat([numbers, told], 1) != country[:, None]
    surprise = logits.logsumexp(1) - logits.masked_fill(wrong, _NEVER).logsumexp(1)
    return 1.5 * surprise.sum() + functional.cross_entropy(roles.float(), role, reduction="sum")
