"""Resources and prompts: functions that read, and change nothing."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote

from pydantic_core import to_json

from workcrib_core import replies
from workcrib_core.arguments import Arguments, outside_name, parameters
from workcrib_core.call import Call
from workcrib_core.models import Model
from workcrib_core.tools import description_of, name_of, title_of

Completer = Callable[[Call], Iterable[object]]  # gives every value; the core filters them

APP_MIME_TYPE = "text/html;profile=mcp-app"  # of a ui:// resource

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    text: str


class _Readable:
    def __init__(self, function: Callable[..., Any], completers: Mapping[str, Completer]) -> None:
        self.function = function
        self.name = name_of(function)
        self.title = title_of(function)
        self.description = description_of(function)
        self.arguments = Arguments(parameters(function))
        self.names = {outside_name(name) for name in self.arguments.fields}
        self.completers = completers
        if unknown := set(completers) - self.names:
            raise TypeError(f"{function.__name__} completes {unknown}, which it does not take")

    def complete(self, call: Call, argument: str, typed: str) -> list[str]:
        if argument in self.completers:
            values = self.completers[argument](call)
        else:
            values = self.arguments.schema["properties"].get(argument, {}).get("enum", ())
        return [text for text in map(str, values) if text.casefold().startswith(typed.casefold())]

    def _run(self, call: Call, given: Mapping[str, str]) -> Any:
        values = self.arguments.check(given, call)
        call.project_name = values.get("project_name")
        return self.function(call, **values)


class Resource(_Readable):
    def __init__(
        self,
        function: Callable[..., Model | str],
        uri: str,
        mime_type: str,
        completers: Mapping[str, Completer],
    ) -> None:
        super().__init__(function, completers)
        self.uri = uri
        self.mime_type = mime_type
        if (placeholders := set(_PLACEHOLDER.findall(uri))) != self.names:
            raise TypeError(
                f"{uri} has the placeholders {sorted(placeholders)}, "
                f"but {function.__name__} takes {sorted(self.names)}"
            )
        self._pattern = "".join(
            f"(?P<{part}>[^/]+)" if index % 2 else re.escape(part)
            for index, part in enumerate(_PLACEHOLDER.split(uri))
        )

    @property
    def is_template(self) -> bool:
        return bool(self.names)

    def match(self, uri: str) -> dict[str, str] | None:
        found = re.fullmatch(self._pattern, uri)
        return found and {name: unquote(value) for name, value in found.groupdict().items()}

    def read(self, call: Call, given: Mapping[str, str]) -> str:
        content: Model | str = self._run(call, given)
        if isinstance(content, str):
            return replies.well_formed(content)
        data = replies.as_data(content)
        replies.fit(data, None, "This server's tools give the rest.", replies.WHOLE_LIMIT)
        return to_json(data).decode()


class Prompt(_Readable):
    def render(self, call: Call, given: Mapping[str, str]) -> list[Turn]:
        # Hosts send an empty string for an argument that the user skipped.
        turns: str | list[Turn] = self._run(call, {k: v for k, v in given.items() if v != ""})
        return [Turn("user", turns)] if isinstance(turns, str) else turns
