"""The errors that are reported to users as one line."""


class InputError(Exception):
    """The user's input is at fault. The message is one line, shown without a traceback."""


class LimitError(Exception):
    """A page is past a stated limit. The message says which."""
