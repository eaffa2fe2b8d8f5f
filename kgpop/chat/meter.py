"""Counts what is asked, and keeps it within the budget."""

import math
import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kgpop.errors import HaltedError, KgpopError
from kgpop.usage import Spent, Usage

_CACHE_WRITE = 1.25


@dataclass(frozen=True, slots=True)
class Prices:
    """Of a million tokens."""

    prompt: float = 0.0
    completion: float = 0.0
    cached: float = 0.0

    @classmethod
    def of(cls, given: str | Sequence[float]) -> "Prices":
        parts = (
            re.split(r"[,;/\s]+", given.replace("$", "").strip())
            if isinstance(given, str)
            else given
        )
        try:
            amounts = [float(part) for part in parts]
        except (ValueError, TypeError):
            amounts = []
        if len(amounts) not in (2, 3) or not all(0 <= amount < math.inf for amount in amounts):
            raise KgpopError(
                "--price is the cost of a million tokens in and out, such as 0.15,0.60"
            )
        return cls(*[*amounts, amounts[0]][:3])

    def cost(self, prompt: int, completion: int, cached: int = 0, written: int = 0) -> float:
        plain = prompt - cached + (_CACHE_WRITE - 1) * written
        return (plain * self.prompt + cached * self.cached + completion * self.completion) / 1e6


class Meter:
    """A request reserves the most that it can cost, so that several at once cannot overspend."""

    def __init__(
        self, prices: Prices | None, max_cost: float | None, max_requests: int | None, dry: bool
    ) -> None:
        if max_cost is not None and prices is None:
            raise KgpopError("--max-cost needs --price, the cost of a million tokens in and out")
        self.prices = prices or Prices()
        self.usage = Usage(priced=prices is not None, estimated=dry)
        self._max_cost = math.inf if max_cost is None or dry else max_cost
        self._max_requests = math.inf if max_requests is None or dry else max_requests
        self._changed = threading.Condition()
        self._reserved: list[float] = []
        self._maybe_billed = 0.0

    def reserve(self, cost: float) -> None:
        usage = self.usage
        with self._changed:
            while not usage.stopped:
                left = self._max_cost - usage.spent.cost - self._maybe_billed
                if usage.spent.requests + len(self._reserved) >= self._max_requests:
                    usage.stopped = f"--max-requests {self._max_requests} was reached"
                elif cost + sum(self._reserved) <= left:
                    self._reserved.append(cost)
                    return
                elif self._reserved:
                    self._changed.wait()
                else:
                    usage.stopped = f"one more request might pass --max-cost {self._max_cost:g}"
            self._changed.notify_all()
            raise HaltedError(usage.stopped)

    def settle(self, reserved: float, spent: Spent, timed_out: bool = False) -> None:
        with self._changed:
            self._reserved.remove(reserved)
            self._maybe_billed += reserved * timed_out
            total = self.usage.spent = self.usage.spent + spent
            self.usage.budget_used = max(
                total.requests / self._max_requests, total.cost and total.cost / self._max_cost
            )
            self._changed.notify_all()

    def halt(self, fault: str) -> HaltedError:
        with self._changed:
            if not self.usage.stopped:
                self.usage.stopped, self.usage.faulty = fault, True
            self._changed.notify_all()
            return HaltedError(self.usage.stopped)

    def count(self, step: str, is_first: bool, dropped: Iterable[str], reused: Spent) -> None:
        with self._changed:
            self.usage.questions[step] += is_first
            self.usage.answers[step] += 1
            self.usage.dropped.update(dropped)
            self.usage.reused += reused
