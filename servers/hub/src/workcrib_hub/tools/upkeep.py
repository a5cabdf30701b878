"""Tools for whoever runs the suite."""

from workcrib_core import Call, Page, Paging
from workcrib_core.fields import Name
from workcrib_hub import probing, rights, server
from workcrib_hub.models import Access, AuditEntry, Status


@server.reads(project=False, worker=300)
def get_server_status(call: Call, server_name: Name | None = None) -> Status:
    """Start and probe each installed server, or one by name, and check the store. Returns whether
    each answers, and how quickly. Use it when tools seem missing or broken.
    """
    return probing.status(call, server_name)


@server.reads(project=False)
def check_access(call: Call, user_id: Name, tool: Name) -> Access:
    """Check whether a person may call a tool on the team server. Returns the answer and the rule
    that decides it. Use it when someone is refused; only the command line changes rules.
    """
    return rights.check(call, user_id, tool)


@server.reads(project=False, admin=True)
def audit_access(
    call: Call, paging: Paging, user_id: Name | None = None, tool: Name | None = None
) -> Page[AuditEntry]:
    """List every write and every refusal, by person or tool. Returns a page, latest first.

    Use it to find out who did something, or tried to.
    """
    return rights.trail(call, user_id, tool, paging)
