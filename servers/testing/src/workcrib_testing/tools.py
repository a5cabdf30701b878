"""The testing server's tools."""

from typing import Annotated, Any, Literal

from pydantic import Field

from workcrib_core import Call, Paging
from workcrib_core.fields import Code, File, Folder, Name, OutputPath, Overwrite, Tags
from workcrib_testing import edge_cases, gaps, generating, mocking, recording, server
from workcrib_testing.models import (
    Coverage,
    DataFormat,
    EdgeCases,
    Framework,
    GeneratedTests,
    MockData,
    RecordedTests,
)

Functions = Annotated[Tags, "Only these functions, classes or methods"]


@server.reads(worker=60, whole=True, more="Give outputFilePath, or fewer functions.")
def generate_unit_tests(
    call: Call,
    code: Code | None = None,
    language: Name | None = None,
    file_path: File | None = None,
    framework: Framework | None = None,
    functions: Functions | None = None,
    output_file_path: OutputPath | None = None,
    overwrite: Overwrite = False,
) -> GeneratedTests:
    """Write tests for Python, JavaScript or TypeScript (filePath, or code with language) without
    running it. Returns test code that asserts only what the source shows, and the cases in
    needsExpectation for you to finish. Use it to start a test file.
    """
    source = generating.source_of(code, language, file_path)
    return generating.generate(call, source, framework, functions, output_file_path, overwrite)


@server.writes(worker=300, runs_code=True, whole=True, more="Give outputFilePath.")
def record_unit_tests(
    call: Call,
    file_path: File,
    framework: Literal["pytest", "unittest"] = "pytest",
    functions: Functions | None = None,
    seconds: Annotated[float, Field(gt=0, le=60), "CPU time to search for"] = 1,
    output_file_path: OutputPath | None = None,
    overwrite: Overwrite = False,
) -> RecordedTests:
    """Run a Python module on inputs that reach its branches, and pin the results as tests. Returns
    the test code, its measured coverage and any crashes. Use it before a refactoring: it records
    what the code does, right or wrong.
    """
    return recording.record(
        call, file_path, framework, functions, seconds, output_file_path, overwrite
    )


@server.reads(worker=60)
def find_edge_cases(
    call: Call,
    paging: Paging,
    code: Code | None = None,
    language: Name | None = None,
    file_path: File | None = None,
    functions: Functions | None = None,
) -> EdgeCases:
    """Find inputs worth testing in Python, JavaScript, TypeScript, Go or Java (filePath, or code
    with language). Returns each input with its reason: hazards first, then boundaries, then the
    extremes of each type. Use it to decide what to test.
    """
    return edge_cases.find(generating.source_of(code, language, file_path), functions, paging)


@server.reads(worker=120)
def analyze_coverage(
    call: Call,
    report_path: File,
    paging: Paging,
    diff: Annotated[Code, "A unified diff"] | None = None,
    repo_path: Folder | None = None,
    base: Annotated[Name, "The branch to compare with. Default: uncommitted work"] | None = None,
) -> Coverage:
    """Read a Cobertura, LCOV, JaCoCo, Clover, Istanbul or Go coverage report. Returns its totals
    and the files with most uncovered lines; with diff or repoPath, the uncovered changed lines.
    Use it to see where tests are missing.
    """
    return gaps.analyze(call, report_path, diff, repo_path, base, paging)


@server.reads(worker=120, whole=True)
def generate_mock_data(
    call: Call,
    json_schema: Annotated[dict[str, Any], "The JSON Schema of one row"] | None = None,
    db_path: Annotated[File, "A SQLite file; it is only read"] | None = None,
    table_name: Name | None = None,
    count: Annotated[int, Field(ge=1, le=100_000)] = 10,
    format: DataFormat | None = None,
    seed: int = 0,
    locale: Name = "en_US",
    output_file_path: OutputPath | None = None,
    overwrite: Overwrite = False,
) -> MockData:
    """Make realistic, repeatable rows that fit a JSON Schema, or a database's types, keys and
    checks. Returns the rows, and CSV or SQL as text or in a file. Use it for fixtures and seed
    data.
    """
    made = mocking.make(call, json_schema, db_path, table_name, count, seed, locale)
    return mocking.deliver(call, made, format, output_file_path, overwrite)
