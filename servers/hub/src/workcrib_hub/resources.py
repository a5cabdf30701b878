"""The hub's resources."""

from typing import Any

from workcrib_core import Call, Model, __version__, registry
from workcrib_hub import catalog, server


class AppSettings(Model):
    version: str
    servers: list[str]
    read_only: bool
    settings: dict[str, Any]


class EventKind(Model):
    type: str
    server: str
    about: str
    fields: list[str]


class Catalog(Model):
    common_fields: list[str]
    events: list[EventKind]


@server.resource("config://app-settings")
def app_settings(call: Call) -> AppSettings:
    """The installed servers and the settings in force. Secrets are hidden."""
    from workcrib_core.secrets import redact  # loads re2, which listing must not

    def shown(name: str) -> Any:
        setting = known[name]
        if (value := call.settings[setting]) is None or setting.secret:
            return "(hidden)" if value else None
        plain = setting.adapter.dump_python(value, mode="json")
        return redact(plain) if isinstance(plain, str) else plain

    known = registry.settings()
    return AppSettings(
        version=__version__,
        servers=[each.name for each in registry.servers(call.context)],
        read_only=call.context.read_only,
        settings={name: shown(name) for name in known},
    )


@server.resource("events://catalog")
def events_catalog(call: Call) -> Catalog:
    """Every event that a workflow can follow, with its fields."""
    kinds = [
        EventKind(type=kind.type, server=kind.server, about=kind.about, fields=kind.fields)
        for kind in catalog.kinds().values()
    ]
    return Catalog(common_fields=list(catalog.COMMON_FIELDS), events=kinds)
