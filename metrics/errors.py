"""The exception that bad input raises, and the note that doubtful input gets."""


class InputError(ValueError):
    """Input that cannot be evaluated. The message names the file or argument, and the cause."""


class Alert(str):
    """A note that the result may be wrong, which is shown ahead of the others."""

    __slots__ = ()
