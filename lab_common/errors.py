"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Bad input. The message is one line that names the file, the place and the cause."""


def not_text(path: object) -> InputError:
    return InputError(f"{path}: not UTF-8 text; from a spreadsheet, save it as CSV UTF-8")


def describe(error: InputError | OSError) -> str:
    """The error as one line for a person."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).splitlines())
