"""The errors that a user can mend, and how they read."""

import errno
from urllib.error import URLError

_REMEDIES = {
    errno.ENOSPC: "free some space and run it again",
    errno.EDQUOT: "free some space and run it again",
    errno.EROFS: "choose a place that can be written",
    errno.EACCES: "check the permissions, or choose another place",
    errno.EISDIR: "give a file",
    errno.ENOTDIR: "a file stands where a folder is needed",
    errno.EEXIST: "a file stands where a folder is needed",
}


class InputError(ValueError):
    """A fault in the user's files or options.

    The message is one line that names the file, the place and the remedy. The command line
    prints it without a traceback and exits with status 2.
    """


def one_line(error: InputError | OSError) -> str:
    if isinstance(error, URLError):  # from a stock loader; ours name the address
        return (
            f"could not download a config's starting weights ({error.reason}); fetch the file that "
            "its `init_cfg` or `load_from` names, and put its path there"
        )
    if isinstance(error, OSError) and error.errno and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        remedy = f"; {_REMEDIES[error.errno]}" if error.errno in _REMEDIES else ""
        return f"{place}{error.strerror.lower()}{remedy}"
    # From a data loader's worker it arrives at the end of that worker's traceback.
    return str(error).strip().rpartition(f"{type(error).__name__}: ")[2]
