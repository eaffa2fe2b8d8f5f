"""The exceptions for faults that a user can mend."""


class KgpopError(Exception):
    """Its message names the input, the problem and the next step."""


class NoAnswerError(KgpopError):
    """A service gave no usable answer about one text. Other texts may still be read."""


class HaltedError(NoAnswerError):
    """Nothing more is to be asked of a service: the budget is spent, or the fault will last."""
