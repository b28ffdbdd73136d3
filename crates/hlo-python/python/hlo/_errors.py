"""The exceptions, which the native code raises too."""


class Error(Exception):
    """A mistake in a program, its inputs or a call. `kind` names the stage, such as "syntax", "shape" or "input"."""

    __module__ = "hlo"

    def __init__(self, message: str, kind: str = "usage") -> None:
        super().__init__(message)
        self.kind = kind


class InternalError(Error):
    """A fault in hlo-opt itself."""

    __module__ = "hlo"
