"""The training loop: seeded, resumable, and stopped early by the development score."""

import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from kgpop.events import Labelled
from kgpop.extractors.tagger.labels import Labels
from kgpop.files import replacing
from kgpop.learn.augment import swap_countries
from kgpop.learn.examples import Example, Examples, collate, like_length_batches
from kgpop.learn.loss import batch_loss
from kgpop.learn.network import TaggerNetwork
from kgpop.learn.settings import Settings
from kgpop.ontology import Ontology
from kgpop.progress import Progress

_HEAD_RATE = 8
_WARM_UP = 0.06
_SWAPPED = 0.3
_CHECKPOINT_SECONDS = 180


@dataclass
class Fit:
    network: TaggerNetwork
    tokenizer: Tokenizer
    hidden_id: int
    labels: Labels
    ontologies: Sequence[Ontology]
    data: Sequence[Labelled]
    settings: Settings

    def run(self, score: Callable[[], float], checkpoint: Path, progress: Progress) -> list[float]:
        """Leave the best epoch's weights in the network, and return each epoch's score."""
        optimiser = self._optimiser()
        initial = {name: w.clone() for name, w in self.network.state_dict().items()}
        state: dict[str, Any] = {"scores": [], "step": 0, "best": None}
        if checkpoint.exists():
            state = torch.load(checkpoint, self.network.device, weights_only=True)
            self.network.load_state_dict(state["network"])
            optimiser.load_state_dict(state["optimiser"])
            progress.note(
                f"Resuming after {len(state['scores'])} epochs and {state['step']} steps."
            )
        scores: list[float] = state["scores"]

        def save() -> float:
            state.update(network=self.network.state_dict(), optimiser=optimiser.state_dict())
            with replacing(checkpoint) as stream:
                torch.save(state, stream)
            return time.monotonic()

        saved = time.monotonic()
        while len(scores) < self.settings.epochs and not self._stalled(scores):
            epoch = len(scores)
            batches = self._batches(epoch)
            for step in range(state["step"], len(batches)):
                done = (epoch + (step + 0.5) / len(batches)) / self.settings.epochs
                self._step(optimiser, batches[step], done, f"{self.settings.seed} {epoch} {step}")
                state["step"] = step + 1
                progress.update(done, f"epoch {epoch + 1} of {self.settings.epochs}")
                if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                    saved = save()
            self.network.eval()
            scores.append(score())
            progress.note(f"Epoch {epoch + 1}: development score {scores[-1]:.3f}")
            if scores[-1] == max(scores):
                state["best"] = {name: w.clone() for name, w in self.network.state_dict().items()}
            state["step"] = 0
            saved = save()
        best, share = state["best"], self.settings.blend
        self.network.load_state_dict(
            {name: best[name].lerp(initial[name], share) for name in best} if share else best
        )
        self.network.eval()
        return scores

    def _stalled(self, scores: list[float]) -> bool:
        """A network that has found nothing yet is still warming up."""
        recent, earlier = scores[-self.settings.patience :], scores[: -self.settings.patience]
        return any(earlier) and max(earlier) >= max(recent)

    def _optimiser(self) -> torch.optim.Optimizer:
        groups: dict[tuple[bool, bool], list[torch.nn.Parameter]] = {}
        for name, weights in self.network.named_parameters():
            if weights.requires_grad:
                groups.setdefault(("transformer" in name, weights.ndim > 1), []).append(weights)
        return torch.optim.AdamW(
            [
                {
                    "params": weights,
                    "peak": self.settings.learning_rate * (1 if pretrained else _HEAD_RATE),
                    "weight_decay": 0.02 * matrix,
                }
                for (pretrained, matrix), weights in groups.items()
            ],
            betas=(0.9, 0.99),
            fused=True,
        )

    def _batches(self, epoch: int) -> list[list[Example]]:
        rng = random.Random(f"{self.settings.seed} {epoch}")
        examples = Examples(self.tokenizer, self.labels, self.ontologies)
        sizes = Counter(name for text in self.data for name in text.ontologies)
        chosen: list[Example] = []
        for text in self.data:
            # Texts of an ontology with less data come round more often.
            rarest = min(sizes[name] for name in text.ontologies)
            times = min(2, (max(sizes.values()) / rarest) ** 0.25)
            for _ in range(int(times + rng.random())):
                chosen += examples.of(
                    swap_countries(text, rng) if rng.random() < _SWAPPED else text
                )
        return like_length_batches(chosen, self.settings.batch_size, rng)

    def _step(
        self, optimiser: torch.optim.Optimizer, examples: list[Example], done: float, seed: str
    ) -> None:
        # Seeding each step makes a resumed run the same as an unbroken one.
        rng = random.Random(seed)
        torch.manual_seed(rng.getrandbits(63))
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        batch = collate(examples, self.labels, self.hidden_id, rng)
        self.network.train()
        with self.network.mixed_precision():
            on_device = {name: tensor.to(self.network.device) for name, tensor in batch.items()}
            loss = batch_loss(self.network, self.labels, on_device)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
