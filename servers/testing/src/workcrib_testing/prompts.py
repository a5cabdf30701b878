"""The testing server's prompt."""

from typing import Annotated

from workcrib_core import Call
from workcrib_core.fields import Name
from workcrib_testing import server
from workcrib_testing.models import Framework


@server.prompt()
def write_tests(
    call: Call,
    file_path: Annotated[Name, "The source file to test"],
    framework: Annotated[Framework, "Default: the project's"] | None = None,
) -> str:
    """Write a test file for one source file."""
    using = f" and framework {framework!r}" if framework else ""
    return f"""Write unit tests for {file_path!r}.

1. Read the file, and one of the project's test files for its habits.
2. Call `generate-unit-tests` with that filePath{using}.
3. Finish each case in needsExpectation. Take the expected value from the documentation or work it \
out by hand. Where you cannot tell what is meant, ask me.
4. Call `find-edge-cases`, and add those that matter. For records as input, call \
`generate-mock-data` with a seed.
5. Run the tests with coverage, call `analyze-coverage` on the report, and cover what is missing.

If I only want today's behaviour of Python code pinned, call `record-unit-tests`, which runs it. \
Where a test fails because the code is wrong, keep the test and tell me."""
