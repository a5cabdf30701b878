"""What a source file defines and imports, in the same terms for every language."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ast_grep_py import SgNode

Kind = Literal["function", "method", "class", "interface", "type", "constant"]
ParameterKind = Literal["ordinary", "positional_only", "keyword_only", "rest", "keyword_rest"]


@dataclass(frozen=True, slots=True)
class Parameter:
    """`annotation` and `default` are source text. Python's `self` and `cls` are listed too."""

    name: str  # without `*` or `...`; a destructuring pattern as written; "" if Go gives none
    annotation: str | None = None
    default: str | None = None
    kind: ParameterKind = "ordinary"
    optional: bool = False  # a call may leave it out


@dataclass(frozen=True, slots=True)
class Definition:
    """Structs, records and enums are classes. Constructors and accessors are methods."""

    kind: Kind
    name: str
    qualified_name: str  # within the file: `Cart.total`
    line: int  # of the name
    start_line: int  # of the first decorator or annotation, if any
    end_line: int
    public: bool  # code outside the module or package is meant to reach it
    doc: str | None  # without quotes or comment marks
    # For a function or method the function's own node, so `node.field("body")` is its body.
    node: SgNode = field(compare=False, repr=False)
    parameters: tuple[Parameter, ...] = ()
    returns: str | None = None
    is_async: bool = False
    is_static: bool = False
    decorators: tuple[str, ...] = ()  # or Java's annotations, as written less the `@`
    # JavaScript's top level only: the name to import, or "default", also for `module.exports = f`.
    exported_as: str | None = None


class ImportedName(NamedTuple):
    name: str  # "*" for everything; "default" for JavaScript's default export
    alias: str | None = None


@dataclass(frozen=True, slots=True)
class Import:
    """One imported module, as written and not resolved.

    from ..a import b as c     module "a", level 2, names (("b", "c"),)
    import a.b as c            module "a.b", alias "c"; so too `* as c`, `c = require()` and Go
    import c, {d} from "./a"   module "./a", names (("default", "c"), ("d", None))
    import a.b.C;              module "a.b", names (("C", None),); static: "a.b.C" and the member
    """

    module: str
    line: int
    names: tuple[ImportedName, ...] = ()
    alias: str | None = None
    level: int = 0  # Python's leading dots
    type_only: bool = False  # `import type`, or under `if TYPE_CHECKING:`
    # "dynamic" is `import("a")` or `import_module("a")`. Computed names are left out.
    kind: Literal["import", "require", "dynamic", "reexport"] = "import"
    nested: bool = False  # inside a function, so it does not run when the module loads
