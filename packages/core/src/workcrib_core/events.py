"""Events: what happened, in one log that every server can follow."""

from typing import ClassVar

from workcrib_core.models import Model


class Event(Model):
    """A subclass's docstring says when it happens, and its fields are the payload."""

    type: ClassVar[str]  # noun.verb
    summary: ClassVar[str]  # one line for people, with {field} placeholders

    def describe(self) -> str:
        return self.summary.format_map(self.__dict__)
