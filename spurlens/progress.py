"""How a stage tells its caller what it is doing."""


class Progress:
    """Shows nothing. Subclass it to show something; calls may come from any thread."""

    def note(self, message: str) -> None:
        """Something that the user should read."""

    def start(self, label: str, total: int, unit: str) -> None:
        """Long work begins."""

    def advance(self, count: int) -> None:
        """This many more units are done."""

    def finish(self) -> None:
        """The work that was started has ended, in whatever way."""


SILENT = Progress()
