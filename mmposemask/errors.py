"""The error that a user can mend."""


class InputError(ValueError):
    """A fault in the user's files or options.

    The message is one line that names the file, the place and the remedy. The command line
    prints it without a traceback and exits with status 2.
    """
