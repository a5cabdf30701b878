"""`workcrib token` and `workcrib access`. No tool can change rights, so no assistant can."""

import sys
from fnmatch import filter as matching
from typing import get_args

from cyclopts import App

from workcrib_cli import display
from workcrib_core import Call, registry
from workcrib_core.access import Role, Rule
from workcrib_core.context import Context
from workcrib_core.errors import NotFoundError, UserError, did_you_mean
from workcrib_core.store import accounts, audit

token = App("token", "Create, list and revoke personal tokens for `workcrib serve`.")
access = App("access", "Show and change roles, and rules that allow or deny tools.")


def _writing() -> Call:
    return Call(Context.of_process(), writes=True)


@token.command
def create(user: str, /, *, role: Role | None = None) -> None:
    """Print a new token for a person. A newcomer is a member unless --role says otherwise."""
    # `revoke` would take a number for somebody else's token.
    if (user := user.strip()) in ("", "*") or user.isdigit() or user.casefold().startswith("role:"):
        raise UserError(f"{user!r} cannot be a user id. Give a name, such as the person's login.")
    with _writing() as call:
        role = role or accounts.roles(call.db).get(user.casefold(), "member")
        accounts.set_role(call.db, user, role)
        token_id, secret = accounts.create_token(call, user)
        audit.record(call, "token create", {"id": token_id, "user": user, "role": role})
    print(secret)
    print(f"Token {token_id}, for {user} as {role}. It is shown only this once.", file=sys.stderr)


@token.command(name="list")
def list_tokens() -> None:
    """List the tokens, without their secrets."""
    with Call(Context.of_process()) as call:
        rows = [
            [row.id, row.user_id, row.role]
            + [at and call.local(at).isoformat() for at in (row.created_at, row.revoked_at)]
            for row in accounts.all_tokens(call.db)
        ]
    display.table(["Id", "User", "Role", "Created", "Revoked"], rows)


@token.command
def revoke(which: str, /) -> None:
    """Revoke one token by its id, or all of a person's by their user id."""
    with _writing() as call:
        rows = accounts.all_tokens(call.db)
        ids = [row.id for row in rows if str(row.id) == which]
        if not (ids := ids or [row.id for row in rows if row.key == which.casefold()]):
            raise NotFoundError(f"No token has the id or user {which}. See: workcrib token list")
        accounts.revoke(call, ids)
        audit.record(call, "token revoke", {"ids": ids})
    print(f"Revoked: {', '.join(map(str, ids))}.")


@access.default
def show() -> None:
    """Show the roles and the rules."""
    with Call(Context.of_process()) as call:
        display.table(["User", "Role"], accounts.roles(call.db).items())
        print("", *[*map(str, accounts.all_rules(call.db))] or ["There are no rules."], sep="\n")


def _subject(call: Call, subject: str) -> str:
    known = [*accounts.roles(call.db), *(f"role:{role}" for role in get_args(Role)), "*"]
    if subject.casefold() not in known:
        hint = did_you_mean(subject, known) or " Give a user who has a token, role:NAME or *."
        raise NotFoundError(f"Nobody is called {subject}.{hint}")
    return subject.casefold()


@access.command(name="role")
def set_role(user: str, role: Role, /) -> None:
    """Change a person's role."""
    with _writing() as call:
        if user.casefold() not in accounts.roles(call.db):
            raise NotFoundError(f"{user} has no token. Use: workcrib token create {user}")
        accounts.set_role(call.db, user, role)
        audit.record(call, "access role", {"user": user, "role": role})
    print(f"{user} is now {role}.")


def _set(subject: str, tool: str, allowed: bool) -> None:
    if not matching([name for server in registry.servers() for name in server.tools], tool):
        registry.tool(tool)  # says what is near
    with _writing() as call:
        accounts.set_rule(call.db, rule := Rule(_subject(call, subject), tool, allowed))
        audit.record(call, "access rule", rule._asdict())
    print(f"Saved: {rule}.")


@access.command
def allow(subject: str, tool: str, /) -> None:
    """Allow a tool, or a pattern such as 'log-*', for a user, role:NAME or '*'."""
    _set(subject, tool, True)


@access.command
def deny(subject: str, tool: str, /) -> None:
    """Deny a tool, or a pattern such as 'log-*', for a user, role:NAME or '*'."""
    _set(subject, tool, False)


@access.command
def clear(subject: str, tool: str, /) -> None:
    """Remove a rule."""
    with _writing() as call:
        if not accounts.remove_rule(call.db, subject.casefold(), tool):
            raise NotFoundError(f"There is no rule on {tool} for {subject}. See: workcrib access")
        audit.record(call, "access clear", {"subject": subject, "pattern": tool})
    print("Removed.")
