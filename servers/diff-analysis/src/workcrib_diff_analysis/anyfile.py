"""The rules for files in any language: secrets, conflicts, migrations and CI workflows."""

import re
from collections.abc import Iterator

from workcrib_core import secrets
from workcrib_diff_analysis.catalog import Hit, hit, rules
from workcrib_diff_analysis.subjects import Block, Subject

WORKFLOW = re.compile(r"(?:^|/)(?:\.(?:github|gitea|forgejo)/workflows/[^/]+|action)\.ya?ml$")
MIGRATION = re.compile(r"(?i)\.sql$|(?:^|/)(?:migrations?|migrate|alembic|versions)/")

# Kinds that are told by where they stand, and not by a provider's format.
_GUESSED = re.compile(r"assignment|password|signature|cookie|authorization|jwt|private")
_CONFLICT = re.compile(r"(?:<{7}|>{7})(?: |$)")
_HIDDEN = re.compile("[\u202a-\u202e\u2066-\u2069]")

_DOWN_FILE = re.compile(r"(?i)(?:\b|_)(?:down|rollback|revert|undo)(?:\.sql$|/)|(?:^|/)U\d[^/]*$")
_DIRECTION = re.compile(
    r"(?im)^[ \t]*(?:--[ +]*(?:goose |migrate[: ])?|(?:(?:export|const|public|async|function|def)"
    r" )*(?:exports\.)?)(up|down|upgrade|downgrade|rollback)"
    r"(?=[ \t]*(?:[(=:;]|migration|$))"
)
_SQL_PROSE = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'", re.DOTALL)
_CODE_PROSE = re.compile(r"(?m)(?:^|(?<=\s))(?:#|//|\* )[^\n]*")
_DESTROYS = re.compile(
    r"(?i:\bDROP\s+(?:TABLE|SCHEMA|DATABASE|COLUMN)\s+(?:IF\s+EXISTS\s+)?(?P<name>[\w.\"`]+)"
    r"|\bTRUNCATE\s+(?:TABLE\s+)?[\w.\"`]+\s*(?=[;,\"']|CASCADE|RESTART|\Z)"
    r"|\bDELETE\s+FROM\s+[\w.\"`]+\s*(?=;|\Z))"
    r"|\b(?:drop_(?:table|column)|remove_columns?|drop(?:Table|Columns?|TableIfExists|IfExists)"
    r"|removeColumn|RemoveField|DeleteModel|Drop(?:Table|Column))(?=\(| [:\"'])"
)
_CREATES = re.compile(
    r"(?i)\b(?:CREATE\s[\w\s]{0,20}?TABLE|RENAME\s+TO)\s+(?:IF NOT EXISTS )?([\w.\"`]+)"
)

_UNTRUSTED = re.compile(
    r"\$\{\{\s*(?:toJSON\()?(github\.(?:head_ref|event\.[\w.*\[\]]{0,80}?\b(?:title|body|message"
    r"|page_name|head_branch|display_title|head\.(?:ref|label)|(?:author|committer)\.(?:name|email))))"
    r"\b\)?\s*(?:\}\}|\|\|)"
)
_KEY = re.compile(r"\s*(?:- +)?([\w-]+):(?: |$)")
_PULL_REQUEST_HEAD = re.compile(r"\s*ref:.*(?:pull_request\.head\.|github\.head_ref|refs/pull/)")


def hits(subject: Subject) -> Iterator[Hit]:
    for block in subject.blocks:
        text = block.text
        yield from _secrets(subject, block, text)
        if "<<<<<<<" in text or ">>>>>>>" in text:
            yield from _conflicts(block)
        if subject.language and not subject.is_generated and _HIDDEN.search(text):
            numbered = enumerate(block.lines, block.start)
            yield from (hit("hidden-direction", n) for n, line in numbered if _HIDDEN.search(line))
        if MIGRATION.search(subject.path) and not _DOWN_FILE.search(subject.path):
            yield from _destruction(subject, block, text)
        if WORKFLOW.search(subject.path):
            yield from _workflow(block, text)


def _secrets(subject: Subject, block: Block, text: str) -> Iterator[Hit]:
    for secret in secrets.find(text):
        line = block.start + secret.line - 1
        found = Hit(rules()["secret"], line, line, f"{secret.kind}, {secret.masked}")
        is_aside = subject.is_test or subject.is_example or subject.is_generated
        if is_aside and _GUESSED.search(secret.kind):
            found = found._replace(severity="low")
        yield found._replace(end=line + text.count("\n", *secret.span))


def _conflicts(block: Block) -> Iterator[Hit]:
    is_open = False
    for number, line in enumerate(block.lines, block.start):
        if _CONFLICT.match(line):
            if line[0] == "<" or not is_open:
                yield hit("conflict-marker", number)
            is_open = line[0] == "<"


def _destruction(subject: Subject, block: Block, text: str) -> Iterator[Hit]:
    is_sql = subject.path.lower().endswith(".sql")
    if subject.is_example:
        return
    code = (_SQL_PROSE if is_sql else _CODE_PROSE).sub(lambda m: re.sub(".", " ", m[0]), text)
    # A table that the same file makes is a scratch one, or is being rebuilt.
    made = {name.strip('"`').lower() for name in _CREATES.findall(code)}
    turns = [*_DIRECTION.finditer(text)][::-1]
    section = _DIRECTION.match(block.section)
    direction, line, counted = section[1] if section else "up", block.start, 0
    for found in _DESTROYS.finditer(code):
        while turns and turns[-1].start() < found.start():
            direction = turns.pop()[1]
        line, counted = line + code.count("\n", counted, found.start()), found.start()
        if (
            direction.lower().startswith("up")
            and (found["name"] or "").strip('"`').lower() not in made
        ):
            yield hit("destructive-migration", line, " ".join(found[0].split()))


def _workflow(block: Block, text: str) -> Iterator[Hit]:
    is_privileged = bool(re.search(r"(?m)^[^#\n]*\bpull_request_target\b", text))
    key, depth = "", -1  # of the latest key outside a script
    for number, line in enumerate(block.lines, block.start):
        indent = len(line) - len(line.lstrip())
        in_script = key in ("run", "script") and indent > depth
        if not in_script and (named := _KEY.match(line)):
            key, depth = named[1], named.start(1)
        elif not in_script and line.lstrip().startswith("#"):
            continue
        # Lines before a hunk's first key continue a long value, which is nearly always a script.
        if key in ("run", "script", "") and (value := _UNTRUSTED.search(line)):
            yield hit("workflow-injection", number, value[1])
        if is_privileged and _PULL_REQUEST_HEAD.match(line):
            yield hit("workflow-untrusted-checkout", number)
