"""The training loss of one batch."""

import torch
from torch import Tensor
from torch.nn import functional

from kgpop.extractors.tagger.labels import INSIDE, Labels
from kgpop.learn.network import TaggerNetwork

_NEVER = -1e4
_ANCHOR_WEIGHT, _TAG_WEIGHT, _MODALITY_WEIGHT, _ACTOR_WEIGHT = 1.5, 0.4, 0.6, 0.25


def batch_loss(network: TaggerNetwork, labels: Labels, batch: dict[str, Tensor]) -> Tensor:
    padded = None if batch["mask"].all() else batch["mask"]
    states, anchors = network.encoder(batch["ids"], batch["shapes"], padded)
    counted = batch["words"][..., None] * batch["looked_for"][:, None]
    loss = _ANCHOR_WEIGHT * _binary(anchors, batch["anchors"], counted)
    if len(batch["events"]):
        loss = loss + _event_loss(network, labels, states, batch)
    if len(batch["actors"]):
        loss = loss + _ACTOR_WEIGHT * _actor_loss(network, states, batch)
    return loss / len(states)


def _binary(logits: Tensor, targets: Tensor, weights: Tensor | None = None) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits.float(), targets, weights, reduction="sum"
    )


def _event_loss(
    network: TaggerNetwork, labels: Labels, states: Tensor, batch: dict[str, Tensor]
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
    return (
        functional.cross_entropy(
            classes.float().masked_fill(foreign, _NEVER), batch["classes"], reduction="sum"
        )
        + _binary(several, (batch["classes"].amax(1) < 1).float())
        + _MODALITY_WEIGHT * functional.cross_entropy(modalities.float(), modality, reduction="sum")
        + _TAG_WEIGHT * _binary(tags, batch["tags"], torch.stack([counted, within, within], -1))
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
