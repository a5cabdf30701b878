"""The environments server's prompts."""

from typing import Annotated

from workcrib_core import Call
from workcrib_core.fields import Name
from workcrib_environments import server


@server.prompt()
def containerize(call: Call, directory: Annotated[Name, "The project's folder"] = ".") -> str:
    """Put a project and the services that it needs into containers."""
    return f"""Containerize the project in {directory!r}.

1. If it has no Dockerfile, write one: a pinned base image, dependencies installed before the
   source is copied, a user other than root, and EXPOSE for its port. Add a .dockerignore that
   lists .env and .git.
2. Call `analyze-dockerfile`, and fix each finding of medium severity or worse.
3. If it has no Compose file, call `generate-compose` with this directory and an outputFilePath.
   Make the connection variables match those that the code reads.
4. Call `parse-compose` on the Compose file, and fix its findings.
5. Call `list-environments`. Where there is a .env, call `validate-env` with this directory, and
   `generate-env-template` if it has no template.

Never open a .env file or invent a secret. End with the variables that the user must set, and the
command that starts the stack."""
