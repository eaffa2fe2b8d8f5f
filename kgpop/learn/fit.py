"""The training loop: seeded, resumable, and stopped by the development score or the clock."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import torch
from torch import Tensor, nn

from kgpop.files import replacing
from kgpop.learn.settings import Settings
from kgpop.progress import Progress

E = TypeVar("E")

_HEAD_RATE = 8
_WARM_UP = 0.06
_CHECKPOINT_SECONDS = 180
# Development scores that differ by less are alike, and then the later epoch is the better bet.
_NOISE = 0.015
# A wider encoder needs smaller steps.
_HIGHEST_RATE, _RATE_BY_WIDTH = 2e-4, 2e-4 * 384
_AVERAGE_EVERY, _AVERAGED_SHARE = 8, 0.15


class Task(Protocol[E]):
    """What one network learns from, and how it is judged."""

    @property
    def network(self) -> nn.Module: ...

    @property
    def pretrained(self) -> Any:
        """The transformer inside the network."""

    def examples(self, rng: random.Random) -> list[E]:
        """One epoch's."""

    def length(self, example: E) -> int: ...

    def loss(self, batch: list[E], rng: random.Random) -> Tensor: ...

    def score(self) -> float:
        """On the development texts; higher is better."""


@dataclass
class _State:
    """What a checkpoint holds beside the weights and the optimiser."""

    seconds: float | None
    average: list[Tensor]
    best: list[Tensor] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    step: int = 0
    done: float = 0.0
    """The share of the schedule that `average` has seen."""
    spent: float = 0.0


@dataclass
class Fit(Generic[E]):
    task: Task[E]
    settings: Settings
    seconds: float | None = None
    """The time that the epochs may take, their scoring included."""
    name: str = ""

    def run(self, checkpoint: Path, progress: Progress) -> list[float]:
        """Leave the best epoch's averaged weights in the network, and return each epoch's score."""
        settings, optimiser, initial = self.settings, self._optimiser(), self._weights()
        epochs = settings.epochs or settings.epochs_for(len(self.task.examples(random.Random(0))))
        state = _State(self.seconds, self._weights())
        if checkpoint.exists():
            kept = torch.load(checkpoint, initial[0].device, weights_only=True)
            self._set_weights(kept.pop("weights"))
            optimiser.load_state_dict(kept.pop("optimiser"))
            state = _State(**kept)
            progress.note(f"Resuming after {len(state.scores)} epochs and {state.step} steps.")
        saved = time.monotonic()
        started = saved - state.spent

        def save() -> float:
            with replacing(checkpoint) as stream:
                parts = {"weights": self._learned(), "optimiser": optimiser.state_dict()}
                torch.save(vars(state) | parts, stream)
            return time.monotonic()

        while len(state.scores) < epochs and state.done < 1 and not self._stalled(state.scores):
            epoch = len(state.scores)
            batches = self._batches(random.Random(f"{settings.seed} {epoch}"))
            for step in range(state.step, len(batches)):
                state.spent = time.monotonic() - started
                done = (epoch + (step + 0.5) / len(batches)) / epochs
                if state.seconds:  # the schedule follows whichever runs out first
                    done = max(done, state.spent / state.seconds)
                if done >= 1:
                    self._average(state, done)
                    progress.note(f"{self.name}The time is up, in epoch {epoch + 1}.")
                    break
                self._step(optimiser, batches[step], done, f"{settings.seed} {epoch} {step}")
                state.step = step + 1
                if step % _AVERAGE_EVERY == 0 or state.step == len(batches):
                    self._average(state, done)
                progress.update(done, f"{self.name}epoch {epoch + 1} of {epochs}")
                if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                    saved = save()
            self._end_epoch(state)
            progress.note(f"{self.name}Epoch {epoch + 1}: development score {state.scores[-1]:.3f}")
            saved = save()
        pairs = zip(state.best, initial, strict=True)
        self._set_weights([best.lerp(first, settings.blend) for best, first in pairs])
        self.task.network.eval()
        return state.scores

    def _end_epoch(self, state: _State) -> None:
        current = self._weights()
        self._set_weights(state.average)
        self.task.network.eval()
        state.scores.append(self.task.score())
        if state.scores[-1] >= max(state.scores) - _NOISE:
            state.best = self._weights()
        self._set_weights(current)
        state.step = 0

    def _learned(self) -> list[Tensor]:
        return [w.detach() for w in self.task.network.parameters() if w.requires_grad]

    def _weights(self) -> list[Tensor]:
        return [weights.clone() for weights in self._learned()]

    def _set_weights(self, values: Sequence[Tensor]) -> None:
        for weights, value in zip(self._learned(), values, strict=True):
            weights.copy_(value)

    def _average(self, state: _State, done: float) -> None:
        """A moving average over the last part of the steps so far, however many there will be."""
        share = min(1.0, (done - state.done) / (_AVERAGED_SHARE * done))
        for mean, weights in zip(state.average, self._learned(), strict=True):
            mean.lerp_(weights, share)
        state.done = done

    def _stalled(self, scores: list[float]) -> bool:
        """Clearly worse for a while, or with nothing left to learn."""
        recent, earlier = scores[-self.settings.patience :], scores[: -self.settings.patience]
        return bool(earlier) and (max(earlier) - _NOISE > max(recent) or max(earlier) == 1)

    def _optimiser(self) -> torch.optim.Optimizer:
        by_width = min(_HIGHEST_RATE, _RATE_BY_WIDTH / self.task.pretrained.config.hidden_size)
        rate, known = self.settings.learning_rate or by_width, {*self.task.pretrained.parameters()}
        groups: dict[tuple[bool, bool], list[torch.nn.Parameter]] = {}
        for weights in self.task.network.parameters():
            if weights.requires_grad:
                groups.setdefault((weights in known, weights.ndim > 1), []).append(weights)
        return torch.optim.AdamW(
            [
                {
                    "params": weights,
                    "peak": rate * (1 if pretrained else _HEAD_RATE),
                    "weight_decay": 0.02 * matrix,
                }
                for (pretrained, matrix), weights in groups.items()
            ],
            betas=(0.9, 0.99),
            fused=True,
        )

    def _batches(self, rng: random.Random) -> list[list[E]]:
        """Of like length, so that little is padding."""
        examples, size = self.task.examples(rng), self.settings.batch_size
        rng.shuffle(examples)
        examples.sort(key=self.task.length)
        batches = [examples[start : start + size] for start in range(0, len(examples), size)]
        rng.shuffle(batches)
        return batches

    def _step(
        self, optimiser: torch.optim.Optimizer, batch: list[E], done: float, seed: str
    ) -> None:
        # Seeding each step makes a resumed run the same as an unbroken one.
        rng = random.Random(seed)
        torch.manual_seed(rng.getrandbits(63))
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        self.task.network.train()
        with _mixed_precision(self.task.pretrained.device):
            loss = self.task.loss(batch, rng)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.task.network.parameters(), 5.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()


def _mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    native = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if device.type == "cuda"
        else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
