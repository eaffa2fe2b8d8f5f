"""The one exception for faults that a user can mend."""


class KgpopError(Exception):
    """Its message names the input, the problem and the next step."""
