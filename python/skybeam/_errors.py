"""What goes wrong, in Python's terms."""


class Error(Exception):
    """Any failure that the Go process reports. Each is also the built-in exception that fits it."""


class CrashError(Error, RuntimeError):
    """The Go process ended during a call. The next call starts another."""


class Hint(UserWarning):
    """Something about a match that needs a look."""


class InputError(Error, ValueError):
    """A keyword's value or an input cannot be used."""


class KeywordError(Error, TypeError):
    """The function has no such keyword."""


class MissingFileError(Error, FileNotFoundError):
    """An input is not there."""


class ExistingFileError(Error, FileExistsError):
    """An output is there already."""


class AccessError(Error, PermissionError):
    """The storage refused."""


class BudgetError(Error, MemoryError):
    """The work needs a larger `memory=`."""


class StorageError(Error, OSError):
    """A disk or a network failed."""


BY_KIND: dict[str, type[Error]] = {
    "value": InputError,
    "type": KeywordError,
    "missing": MissingFileError,
    "exists": ExistingFileError,
    "permission": AccessError,
    "memory": BudgetError,
    "system": StorageError,
}
