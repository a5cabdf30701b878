"""Who may do what on a team server. These are the rules; `dispatch` enforces them on every path."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from workcrib_core.context import Context
    from workcrib_core.server import Server
    from workcrib_core.tools import Tool

Role = Literal["viewer", "member", "admin"]


class Rule(NamedTuple):
    subject: str  # a casefolded user id, role:NAME, or * for everyone
    pattern: str  # a tool's name, in which * stands for anything
    allow: bool

    def __str__(self) -> str:
        return f"{'allow' if self.allow else 'deny'} {self.pattern} for {self.subject}"


class Decision(NamedTuple):
    allowed: bool
    rule: str


@dataclass(frozen=True)
class Caller:
    """The holder of a personal token."""

    user: str
    role: Role
    rules: tuple[Rule, ...] = ()

    def ruling(self, name: str) -> Decision | None:
        """A rule for the person outranks one for the role, and that one for everyone.

        Among rules for one subject an exact name outranks a pattern, and then deny outranks allow.
        """
        for subject in (self.user.casefold(), f"role:{self.role}", "*"):
            rules = [r for r in self.rules if r.subject == subject and fnmatchcase(name, r.pattern)]
            if rules:
                rule = min(rules, key=lambda each: (each.pattern != name, each.allow))
                return Decision(rule.allow, str(rule))
        return None


def decide(context: "Context", tool: "Tool", arguments: Mapping[str, Any]) -> Decision:
    reads = tool.counts_as_read(arguments)
    if context.read_only and not reads:
        return Decision(False, "this server is read-only")
    if not (caller := context.caller):
        return Decision(True, "the owner has local rights")
    if tool.traits.get("forwards"):
        return Decision(True, "the tool that it calls decides")
    if ruling := caller.ruling(tool.name):
        return ruling
    if tool.traits.get("admin") and caller.role != "admin":
        return Decision(False, "only an admin may use this tool")
    if caller.role == "viewer" and not reads:
        return Decision(False, "a viewer may only read")
    return Decision(True, f"the role {caller.role} allows it")


def decide_reading(context: "Context", server: "Server") -> Decision:
    """Resources, prompts, completions and views show what a server's reading tools show.

    So a rule that denies someone one of those tools closes these side doors too.
    """
    if context.caller and context.caller.rules:
        for tool in server.tools.values():
            ruling = context.caller.ruling(tool.name)
            if ruling and not ruling.allowed and not (tool.writes or tool.traits.get("admin")):
                return ruling
    return Decision(True, "no reading tool is denied")
