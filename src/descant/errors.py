"""The errors that Descant raises on purpose."""


class DescantError(Exception):
    """A mistake in the input. The message is one line: the file, the place and the cure."""


class Cancelled(Exception):
    """A long call stopped because its cancel callback asked it to."""
