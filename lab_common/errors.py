"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Bad input. The message is one line that names the file, the place and the cause."""


def describe(error: InputError | OSError) -> str:
    """The error as one line for a person."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).splitlines())
