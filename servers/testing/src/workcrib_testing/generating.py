"""generate-unit-tests: from a source file to a test file."""

import ast
import sys
import warnings
from pathlib import Path
from textwrap import dedent

from workcrib_core import Call, UserError
from workcrib_core.errors import listed
from workcrib_formats.source import Source
from workcrib_testing import javascript_tests, python_tests
from workcrib_testing.cases import Case
from workcrib_testing.choosing import chosen
from workcrib_testing.models import Framework, GeneratedTests, OpenCase, Skipped
from workcrib_testing.python_tests import Module
from workcrib_testing.secrecy import Secrets
from workcrib_testing.static import examples, findings, javascript, python
from workcrib_testing.static.program import Program

MOST_FUNCTIONS = 300
MOST_LISTED = 100

_FRAMEWORKS = {
    "python": ("pytest", "unittest"),
    **dict.fromkeys(["javascript", "typescript", "tsx"], ("vitest", "jest", "node:test")),
}


def source_of(code: str | None, language: str | None, path: Path | None) -> Source:
    source = Source.from_arguments(code and dedent(code), language, path)
    source.require_valid()
    return source


def python_tree(source: Source) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.text)
    except (SyntaxError, ValueError) as error:
        raise UserError(
            f"{source.name} has a syntax error for Python {sys.version_info[0]}."
            f"{sys.version_info[1]}: {error}. Correct it, or install Workcrib on a newer Python."
        ) from None


def generate(
    call: Call,
    source: Source,
    framework: Framework | None,
    only: list[str] | None,
    output: Path | None,
    overwrite: bool,
) -> GeneratedTests:
    if source.language not in _FRAMEWORKS:
        raise UserError(
            f"Tests are generated for Python, JavaScript and TypeScript, not {source.language}. "
            "find-edge-cases can list the inputs to test."
        )
    is_python = source.language == "python"
    framework = framework or (
        "pytest" if is_python else javascript_tests.usual_framework(source, call.files)
    )
    if framework not in _FRAMEWORKS[source.language]:
        fitting = listed(_FRAMEWORKS[source.language], "or")
        raise UserError(f"{framework} does not run {source.language}. Use {fitting}.")
    if output and output == source.path:
        raise UserError("outputFilePath is the file under test. Give another path.")
    try:
        program = python.read(python_tree(source)) if is_python else javascript.read(source)
        cases, open_cases, skipped = _read(call, source, program, only)
    except RecursionError:
        raise UserError(f"{source.name} nests too deeply to be read.") from None

    notes = []
    if is_python:
        module = Module.at(source.path) if source.path else Module("subject", None)
        subject, beside = Path("subject.py"), module.test_file
        about = f"Tests of {module.name}, from what its source shows."
        code = cases and python_tests.write(
            cases, framework, module, program.exports, output, about
        )
    else:
        subject = javascript_tests.subject_file(source)
        beside = javascript_tests.test_file(source, framework)
        place = output if output and source.path else beside.with_name((output or beside).name)
        code = cases and javascript_tests.write(cases, framework, source, program.exports, place)
    if not code:
        notes.append("The source shows no result for certain, so there is no test file.")
    elif not source.path:
        notes.append(f"The tests import from {subject} beside them: export the code from there.")
    if open_cases[MOST_LISTED:] or skipped[MOST_LISTED:]:
        notes.append(
            f"Of {len(open_cases)} open cases and {len(skipped)} functions not analyzed, "
            f"{MOST_LISTED} each are listed. Give `functions` to see the others."
        )
    if code and output:
        call.files.write(output, code, overwrite=overwrite)
    return GeneratedTests(
        framework=framework,
        tests=len(cases),
        code="" if output or not code else code,
        save_as=call.files.shown(beside) if code and not output else None,
        written=call.files.shown(output) if code and output else None,
        needs_expectation=open_cases[:MOST_LISTED],
        not_analyzed=skipped[:MOST_LISTED],
        notes=notes or None,
    )


def _read(
    call: Call, source: Source, program: Program, only: list[str] | None
) -> tuple[list[Case], list[OpenCase], list[Skipped]]:
    names = chosen(program.functions, only)
    if not names:
        raise UserError("The source defines no function or class to test.")
    if len(names) > MOST_FUNCTIONS:
        raise UserError(
            f"The source has {len(names)} functions, and the limit is {MOST_FUNCTIONS}. "
            "Name some of them, or a class, in `functions`."
        )
    cases, open_cases, skipped = [], [], []
    secrets = Secrets(source.text)
    if not only and (whole := examples.of(program, "module", program.doc)):
        cases += [] if secrets.are_quoted_by(whole) else [whole]
    for done, function in enumerate(f for f in program.functions.values() if f.name in names):
        call.progress(done, len(names))
        asked_for = only and program.dialect.is_python and "__" not in function.name
        if not (function.public or asked_for) or function.name.count(".") > 1:
            skipped.append(Skipped(function=function.name, why="it is private or not exported"))
            continue
        for found in findings.of(program, function, typed=source.language != "javascript"):
            if isinstance(found, OpenCase):
                open_cases.append(found.model_copy(update={"call": secrets.masked(found.call)}))
            elif secrets.are_quoted_by(found):
                left = Skipped(function=function.name, why="a test would quote a secret")
                if left not in skipped:
                    skipped.append(left)
            else:
                cases.append(found)
    return cases, open_cases, skipped
