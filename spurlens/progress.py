"""How a stage tells its caller what it is doing."""


class Progress:
    """Shows nothing. Subclass it to show something; calls may come from any thread."""

    def note(self, message: str) -> None:
        """Show the user a message."""

    def start(self, label: str, total: int, unit: str) -> None:
        """A long task of `total` units begins."""

    def advance(self, count: int) -> None:
        """This many more units are done."""

    def finish(self) -> None:
        """The task has ended, whether or not it succeeded."""


SILENT = Progress()
