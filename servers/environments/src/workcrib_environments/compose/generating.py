"""Writes a Compose file, and checks it with the same rules as any other."""

import re
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from workcrib_core import secrets
from workcrib_core.errors import UserError, listed, shortened
from workcrib_core.files import Files
from workcrib_environments.compose import checks, needs, recipes
from workcrib_environments.compose.environment import EnvFiles
from workcrib_environments.compose.loading import Loader
from workcrib_environments.compose.recipes import Recipe
from workcrib_environments.compose.rules import RULES
from workcrib_environments.compose.services import Definition
from workcrib_environments.disclosure import is_inline_secret
from workcrib_environments.models import GeneratedCompose, WantedService, worst_first

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}")
_REFERENCE = r"\$\{[A-Za-z_]\w*(?::?[-+?][^{}]*)?\}|(?<!\w)\$[A-Z_][A-Z0-9_]*\b"
_TIMING = {"interval": "10s", "timeout": "10s", "retries": 10, "start_period": "30s"}


class _Dumper(yaml.SafeDumper):
    """The Python one, since libyaml cannot indent a list as Compose files do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Some YAML version takes each of 22:22, 1e3, 0o7 and y for something other than text.
        style = '"' if re.match(r"[-+.]?\d[\d_.:a-fA-FoxX+-]*$|[ynYN]$|[\d.]+:", text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def generate(
    files: Files, wanted: list[WantedService], folder: Path | None, output: Path | None
) -> GeneratedCompose:
    home = output.parent if output else folder or files.base
    notes: list[str] = []
    app = None
    if folder:
        found, notes = needs.needed(files, folder)
        given = {
            name for each in wanted for name in (each.name, getattr(_recipe(each), "name", ""))
        }
        wanted = wanted + [each for each in found if each.name not in given]
        if "app" not in given and (app := needs.application(files, folder, home)):
            app.depends_on = [each.name for each in wanted if _recipe(each)]
            wanted = [app, *wanted]
        if not wanted:
            raise needs.nothing_found(files.shown(folder), notes)
    services = _services(wanted, notes)
    if app:
        _connect(services["app"], wanted, notes)
    volumes = {
        source: None
        for service in services.values()
        for source, colon, _ in (each.partition(":") for each in service.get("volumes", ()))
        if colon and len(source) > 1 and _NAME.fullmatch(source)
    }
    document: dict[str, Any] = {"services": services} | (
        {"volumes": {name: {} for name in volumes}} if volumes else {}
    )
    text = yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=1000, allow_unicode=True)

    loader = Loader(files)
    model = loader.draft(text, files.shown(output) if output else "compose.yaml", home)
    definitions = {name: Definition(name, keys) for name, keys in model["services"].items()}
    findings = worst_first(each for _, each in checks.check(EnvFiles(files), model, definitions))
    for each in findings:
        # A variable's value may still make a port or a volume valid.
        if (RULES[each.rule].refused or each.rule == "port-clash") and "$" not in text.split("\n")[
            each.line - 1
        ]:
            raise UserError(f"{each.message} {each.fix}")
    return GeneratedCompose(
        yaml=text,
        services=list(services),
        variables=list(loader.unset),
        findings=[each for each in findings if not RULES[each.rule].refused],
        notes=notes or None,
    )


def _recipe(service: WantedService) -> Recipe | None:
    """The recipe that it asks for by `recipe`, by an image with no tag, or by its name alone."""
    if service.build or (service.image and not service.recipe):
        return None if service.build else recipes.named(service.image or "")
    if recipe := recipes.named(service.recipe or service.name):
        return recipe
    raise UserError(
        f"There is no recipe for {shortened(service.recipe or service.name)}. Give it an image, a "
        f"build, or one of the recipes {listed((each.name for each in recipes.catalog()), 'or')}."
    )


def _services(wanted: list[WantedService], notes: list[str]) -> dict[str, dict[str, Any]]:
    for name, times in Counter(each.name for each in wanted).items():
        if not _NAME.fullmatch(name):
            raise UserError(
                f"{shortened(name)!r} cannot name a service. Use letters, digits, `.`, `_` and `-`."
            )
        if times > 1:
            raise UserError(f"{times} services are named {name}. Rename all but one.")
    taken = {
        int(port)
        for each in wanted
        for spec in each.ports or ()
        for port in re.findall(r"(\d{1,5}):\d+(?:/|$)", str(spec))
    }
    healthy = {each.name for each in wanted if _recipe(each)}
    settings = {pair for each in wanted for pair in (each.environment or {}).items()}
    disputed = {name for name, times in Counter(name for name, _ in settings).items() if times > 1}
    services = {}
    for each in wanted:
        recipe = _recipe(each)
        service = _from_recipe(each, recipe, taken) if recipe else {}
        if each.image and not (recipe and recipes.named(each.image)):
            service["image"] = each.image
        own = {
            "build": each.build,
            "command": _command(each),
            "ports": [str(port) for port in each.ports or ()],
            "environment": service.get("environment", {}) | _environment(each, disputed, notes),
            "volumes": service.get("volumes", []) + (each.volumes or []),
            "depends_on": {
                name: {"condition": "service_healthy" if name in healthy else "service_started"}
                for name in each.depends_on or ()
            },
        }
        services[each.name] = service | {key: value for key, value in own.items() if value}
    return services


def _from_recipe(wanted: WantedService, recipe: Recipe, taken: set[int]) -> dict[str, Any]:
    published = []
    for port in recipe.ports if wanted.ports is None else ():
        taken.add(free := next(each for each in count(port) if each not in taken))
        published.append(f"127.0.0.1:{free}:{port}")
    first = re.search(rf"(\d+):{recipe.ports[0]}\b", " ".join(map(str, wanted.ports or published)))
    targets = [each.split(":")[1:2] for each in wanted.volumes or ()]
    service = {
        "image": recipe.image,
        "hostname": recipe.hostname,
        "command": recipe.command,
        "restart": "unless-stopped",
        "ports": published,
        "environment": recipe.environment,
        "volumes": [f"<name>-data:{recipe.data}"]
        if recipe.data and [recipe.data] not in targets
        else None,
        "healthcheck": {"test": ["CMD-SHELL", recipe.health], **_TIMING},
    }
    port_text = first[1] if first else str(recipe.ports[0])
    return {
        key: _filled(node, wanted.name, recipe, port_text) for key, node in service.items() if node
    }


def _filled(node: Any, name: str, recipe: Recipe, port: str = "") -> Any:
    if isinstance(node, dict):
        return {key: _filled(each, name, recipe, port) for key, each in node.items()}
    if isinstance(node, list):
        return [_filled(each, name, recipe, port) for each in node]
    if not isinstance(node, str):
        return node
    secret = _required(f"{name}_{recipe.secret}")
    return node.replace("<name>", name).replace("<port>", port).replace("<secret>", secret)


def _required(name: str) -> str:
    variable = re.sub(r"[^A-Z0-9]|^(?=\d)", "_", name.upper())
    return f"${{{variable}:?}}"


def _holds_secret(text: str) -> bool:
    """Whether one is written out, beside any references."""
    literal = re.sub(_REFERENCE, "", text)
    return bool(secrets.find(literal) or re.search(r"://[^/@\s]*:[^/@\s]+@", literal))


def _escaped(text: str) -> str:
    """References stay references, and any other $ stays a $."""
    return re.sub(rf"({_REFERENCE}|\$\$)|\$", lambda found: found[1] or "$$", text)


def _command(service: WantedService) -> str:
    if _holds_secret(command := service.command or ""):
        raise UserError(f"{service.name}'s command holds a secret. Write ${{NAME}} in its place.")
    return _escaped(command)


def _environment(service: WantedService, disputed: set[str], notes: list[str]) -> dict[str, str]:
    """Services give the `disputed` names different values, so each needs a variable of its own."""
    environment = {}
    for name, given in (service.environment or {}).items():
        if not re.fullmatch(r"[^\s=]+", name):
            raise UserError(
                f"A variable of {service.name} has no valid name. Use no space or `=` in it."
            )
        value = given if isinstance(given, str) else str(given).lower()
        is_literal = not re.search(_REFERENCE, value)
        if (is_literal and is_inline_secret(name, value)) or _holds_secret(value):
            environment[name] = _required(f"{service.name}_{name}" if name in disputed else name)
            notes.append(f"{service.name}: {name} is a secret, so it was left out. Set it in .env.")
        else:
            environment[name] = _escaped(value)
    return environment


def _connect(app: dict[str, Any], wanted: list[WantedService], notes: list[str]) -> None:
    for each in wanted:
        if recipe := _recipe(each):
            environment = app.setdefault("environment", {})
            for name, value in _filled(recipe.connection, each.name, recipe).items():
                environment[f"{recipe.name.upper()}_{name}" if name in environment else name] = (
                    value
                )
    if "environment" in app:
        notes.append(
            "Rename app's variables to those that its code reads. Secrets go into URLs there, so "
            "make them of letters and digits."
        )
