"""Python, JavaScript, TypeScript, Go and Java source, on ast-grep's syntax trees.

    source = Source.from_arguments(code, language, path)  # or Source.from_file(path)
    source.require_valid()                                # or read source.syntax_errors
    for definition in definitions(source): ...
    for found in imports(source): ...
    source.root.find_all(pattern="eval($X)")              # any other question

Lines count from 1 here, while ast-grep's own ranges count from 0: use `line_of(node)`.
"""

from workcrib_formats.source.languages import Language, language_named, language_of
from workcrib_formats.source.outline import definitions, imports
from workcrib_formats.source.records import Definition, Import, ImportedName, Parameter
from workcrib_formats.source.trees import MAX_BYTES, Source, SyntaxProblem, end_line_of, line_of

__all__ = [
    "MAX_BYTES",
    "Definition",
    "Import",
    "ImportedName",
    "Language",
    "Parameter",
    "Source",
    "SyntaxProblem",
    "definitions",
    "end_line_of",
    "imports",
    "language_named",
    "language_of",
    "line_of",
]
