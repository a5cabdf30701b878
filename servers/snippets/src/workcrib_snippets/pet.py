"""The TOML file of pet, a manager of shell commands."""

import tomllib
from collections.abc import Iterator

from workcrib_core.errors import UserError, shortened
from workcrib_snippets.content import Content


def read(text: str, file: str, language: str) -> Iterator[Content | str]:
    """Each snippet, or the name of an entry that is none. Like pet, this ignores keys' case."""
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{file} is not valid TOML: {error}. Correct it there.") from None
    except RecursionError:
        raise UserError(f"{file} is nested too deeply.") from None
    for table, entries in document.items():
        if table.lower() != "snippets" or not isinstance(entries, list):
            yield table
            continue
        for number, entry in enumerate(entries, 1):
            fields = {k.lower(): v for k, v in entry.items()} if isinstance(entry, dict) else {}
            command, title = fields.pop("command", ""), fields.pop("description", "")
            tags = fields.pop("tag", [])
            tags = tags if isinstance(tags, list) else [tags]
            extras = {key: str(value) for key, value in fields.items() if value != ""}
            if not all(isinstance(each, str) for each in (command, title, *tags)):
                raise UserError(
                    f"Snippet {number} of {file} needs strings as its command, description and "
                    f"tags."
                )
            if command.strip():
                title = title.strip() or shortened(" ".join(command.split()))
                tags = [tag.strip() for tag in tags if tag.strip()]
                yield Content(title, command, language, "", tags, "pet", extras)
            else:
                yield title or f"snippet {number}"
