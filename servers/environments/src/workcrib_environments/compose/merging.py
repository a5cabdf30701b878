"""How Compose lays one definition over another, for overrides and for `extends`."""

from typing import Any

from workcrib_environments.compose.values import Value, mapping, scalar, sequence
from workcrib_formats.documents import Tagged

TAGS = ("!reset", "!override")

_REPLACED = frozenset(["command", "entrypoint", "test"])
_PAIRS = frozenset(["environment", "labels", "args"])
_NAMES = frozenset(["depends_on", "networks"])
_HAVE_LONG_ITEMS = frozenset(["ports", "volumes", "secrets", "configs"])
_LISTS = _HAVE_LONG_ITEMS | frozenset(["links", "volumes_from", "profiles", "cap_add"])
_SCALARS = frozenset(
    ["image", "container_name", "network_mode", "pid", "ipc", "privileged", "restart"]
)


def normalized(service: dict[Value, Any]) -> dict[Value, Any]:
    """The service with one form for each key that has two, and those keys' types checked."""
    return {key: _long_form(key, node) for key, node in service.items()}


def _long_form(key: Value, node: Any) -> Any:
    if isinstance(node, Tagged):
        return node if node.tag == "!reset" else Tagged(node.tag, _long_form(key, node.value))
    if node is None:
        return None
    if key in _PAIRS or key in _NAMES:
        if isinstance(node, list):
            items = [scalar(item, key) for item in untagged(node)]
            return dict(item.cut("=") for item in items) if key in _PAIRS else dict.fromkeys(items)
        for name, value in untagged(mapping(node, key)).items():
            if value is not None:
                (scalar if key in _PAIRS else mapping)(value, name)
    elif key == "build":
        return {"context": node} if isinstance(node, Value) else normalized(mapping(node, key))
    elif key == "env_file":
        return [node] if isinstance(node, Value) else sequence(node, key)
    elif key in _LISTS:
        for item in untagged(sequence(node, key)):
            if not (item and isinstance(item, dict) and key in _HAVE_LONG_ITEMS):
                scalar(item, key)
    elif key in _SCALARS:
        scalar(node, key)
    return node


def merged(base: Any, over: Any, key: str = "") -> Any:
    """A tag in `over` stays, since it also applies to any file below."""
    if isinstance(base, Tagged) and not isinstance(over, Tagged):
        if over is None:
            return base
        return Tagged("!override", over if base.tag == "!reset" else merged(base.value, over, key))
    if isinstance(base, dict) and isinstance(over, dict):
        # A variable with no value is passed through, while any other empty key changes nothing.
        return base | {
            name: None if node is None and key in _PAIRS else merged(base.get(name), node, name)
            for name, node in over.items()
        }
    if isinstance(base, list) and isinstance(over, list) and key not in _REPLACED:
        # Shared ancestors would otherwise double a list at each level.
        return list({id(item): item for item in base + over}.values())
    return base if over is None else over


def untagged(node: Any) -> Any:
    if isinstance(node, Tagged):
        return untagged(node.value)
    if isinstance(node, dict):
        return {key: untagged(each) for key, each in node.items() if not _is_reset(each)}
    if isinstance(node, list):
        return [untagged(each) for each in node if not _is_reset(each)]
    return node


def _is_reset(node: Any) -> bool:
    return isinstance(node, Tagged) and node.tag == "!reset"
