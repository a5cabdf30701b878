"""go.mod, which is both the manifest and the list of chosen versions."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from workcrib_formats.lockfiles.files import File
from workcrib_formats.lockfiles.records import GO, Dependency, Lockfile, Manifest, Origin, Package

_DIRECTIVES = {
    "module",
    "go",
    "toolchain",
    "godebug",
    "require",
    "replace",
    "exclude",
    "retract",
    "tool",
    "ignore",
}
_INTERNAL_DOMAINS = (".internal", ".local", ".corp", ".lan", ".intranet", ".home", ".test")


def read_lockfile(file: File) -> Lockfile:
    directives = list(_directives(file))
    replacements = {
        tuple(words[: words.index("=>")]): words[words.index("=>") + 1 :]
        for verb, words, _ in directives
        if verb == "replace"
    }
    packages = []
    for verb, words, indirect in directives:
        if verb == "require":
            asked, wanted = words
            name, *version = (
                replacements.get((asked, wanted)) or replacements.get((asked,)) or words
            )
            packages.append(
                Package(
                    GO,
                    name if version else asked,
                    version[0] if version else wanted,
                    _origin(name, file.registries.go_private) if version else "local",
                    installed_as=(asked,) if version and name != asked else (),
                    direct=not indirect,
                    specifier=wanted,
                )
            )
    return Lockfile("go.mod", packages)


def read_manifest(file: File) -> Manifest:
    directives = list(_directives(file))
    found = [
        Dependency(GO, words[0], words[1], verb)
        for verb, words, indirect in directives
        if verb == "require" and not indirect
    ]
    return Manifest(
        GO, next((words[0] for verb, words, _ in directives if verb == "module"), None), found
    )


def _origin(module: str, private: Sequence[str]) -> Origin:
    parts = module.split("/")
    if "." not in parts[0] or parts[0].endswith(_INTERNAL_DOMAINS):
        return "private"
    for pattern in filter(None, (pattern.strip().rstrip("/") for pattern in private)):
        if fnmatchcase("/".join(parts[: pattern.count("/") + 1]), pattern):
            return "private"
    return "public"


def _directives(file: File) -> Iterator[tuple[str, list[str], bool]]:
    """Each directive's verb, its words, and whether it is marked as indirect."""
    block: list[str] = []
    for number, line in enumerate(file.text().split("\n"), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in code.replace("(", " ( ").replace(")", " ) ").split()]
        if not words:
            continue
        if words == [")"] or words[1:] == ["(", ")"]:
            block = []
            continue
        verb, *words = block + words
        if words == ["("] and verb in _DIRECTIVES:
            block = [verb]
        elif verb not in _DIRECTIVES or (verb == "require" and len(words) != 2):
            raise file.unreadable(number, "a go.mod directive")
        else:
            yield verb, words, comment.partition(";")[0].strip() == "indirect"
    if block:
        raise file.unreadable(number, f"the `)` that must close `{block[0]} (`")
