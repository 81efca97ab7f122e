"""Errors, by whose fault they are. Each names the place, the cause and the remedy."""


class AmsError(Exception):
    def __init__(self, where: object, cause: str, remedy: str = "") -> None:
        super().__init__(str(where), cause, remedy)
        self.where, self.cause, self.remedy = str(where), cause, remedy

    def __str__(self) -> str:
        return f"{self.where}: {self.cause.rstrip('.')}. {self.remedy}".rstrip()


class BadInputError(AmsError):
    """The user's file or request cannot be used."""


class UnavailableError(AmsError):
    """Something outside, such as a server, git or the sandbox, did not do its part."""


class CheckFailedError(AmsError):
    """Evidence that claims to hold does not."""
