"""The snippets server's prompts."""

from typing import Annotated

from workcrib_core import Call
from workcrib_core.fields import Name, Prose
from workcrib_snippets import server
from workcrib_snippets.regex.models import Flavor


@server.prompt()
def extract_snippet(
    call: Call,
    code: Annotated[Prose, "The code, if it is not in the conversation"] | None = None,
    language: Annotated[Name, "Its language"] | None = None,
) -> str:
    """Turn a piece of code into a reusable snippet."""
    subject = "the code below" if code else "the code that we have been working on"
    return f"""Make a reusable {f"{language} " if language else ""}snippet of {subject}.

1. Keep the part that is of use elsewhere, with the imports that it needs. Put a placeholder such \
as ${{1:name}} where a value is particular to this project, and in place of every secret.
2. Call `search-snippets` with its key words. If a snippet does the same job, read it with \
`get-snippet` and offer a new version of that one.
3. Call `list-tags`, and choose up to four tags, existing ones where they fit.
4. Show me the title, description, tags and code. Once I agree, call `save-snippet`.

{code or ""}""".rstrip()


@server.prompt()
def build_regex(
    call: Call,
    description: Annotated[Prose, "What it should match"],
    flavor: Annotated[Flavor, "javascript, python, go or re2"] = "javascript",
) -> str:
    """Write a regular expression, and prove it on examples."""
    return f"""Write a regular expression, in the {flavor} flavor, for: {description}

1. List five strings that must match and five near misses that must not. Ask me about any that \
are in doubt.
2. Call `test-regex` with flavor {flavor}, the first as testStrings and the second as \
shouldNotMatch. Correct the pattern until it passes.
3. Call `explain-regex`. If it finds a backtracking risk, take its saferPattern or rewrite the \
part that it names, and test again.
4. Give me the pattern, its flags, a line on each part, and what it does not cover. For another \
language, call `convert-regex`."""
