"""A Compose project as `parse-compose` gives it."""

from collections.abc import Iterable
from pathlib import Path

from workcrib_core.errors import UserError, listed
from workcrib_core.files import Files
from workcrib_core.replies import TEXT_LIMIT, size
from workcrib_environments.compose import checks, ports
from workcrib_environments.compose.environment import EnvFiles
from workcrib_environments.compose.loading import Loader
from workcrib_environments.compose.rules import RULES
from workcrib_environments.compose.services import Definition
from workcrib_environments.compose.values import Value, scalar
from workcrib_environments.filters import name_filter
from workcrib_environments.models import ComposeProject, Port, Service, worst_first

# No reply has room for the details of more services than these.
_MOST_DETAILED = 40


def summarize(
    files: Files,
    paths: list[Path],
    profiles: list[str] | None,
    env_file: Path | None,
    part: str,
    offset: int,
) -> ComposeProject:
    loader, env_files = Loader(files), EnvFiles(files)
    model = loader.project(paths, env_file)
    services = _enabled([Definition(*each) for each in model["services"].items()], profiles)
    found = [("", each) for each in loader.unset.values()] + list(
        checks.check(env_files, model, services)
    )
    chosen = [services[name] for name in filter(name_filter(part), services)][offset:]
    names = {"", *(each.name for each in chosen)}
    notes = []
    override = paths[0].with_stem(f"{paths[0].stem}.override")
    if not paths[1:] and override.is_file():
        notes.append(
            f"{override.name} was not applied. Give it in overrides to see what `up` runs."
        )
    result = ComposeProject(
        valid=not any(RULES[finding.rule].refused for _, finding in found),
        service_count=len(services),
        finding_count=len(worst_first(finding for _, finding in found)),
        services=[_service(each) for each in chosen],
        volumes=_shown(model.get("volumes") or ()) or [],
        networks=_shown(model.get("networks") or ()) or [],
        findings=worst_first(finding for name, finding in found if name in names),
        notes=notes or None,
    )
    if len(chosen) <= _MOST_DETAILED:
        detailed = [
            _detailed(*pair, env_files) for pair in zip(result.services, chosen, strict=True)
        ]
        whole = result.model_copy(update={"services": detailed})
        if len(chosen) <= 1 or size(whole) <= TEXT_LIMIT:
            return whole
    result.notes = [*notes, "Give filter to see a service's environment, volumes and networks."]
    return result


def _enabled(services: list[Definition], profiles: list[str] | None) -> dict[str, Definition]:
    if profiles is None or "*" in profiles:
        return {each.name: each for each in services}
    known = {profile: profile.shown for each in services for profile in each.profiles}
    if unknown := [name for name in profiles if name not in known]:
        raise UserError(
            f"No service has the profile {listed(unknown)}. "
            f"The profiles: {listed(known.values()) or 'none'}."
        )
    return {
        each.name: each
        for each in services
        if not each.profiles or set(each.profiles) & set(profiles)
    }


def _shown(values: Iterable[Value]) -> list[str] | None:
    return [each.shown for each in values] or None


def _service(service: Definition) -> Service:
    build = service.keys.get("build")
    context = build and build.get("context")
    return Service(
        name=service.name.shown,
        image=service.image.shown if service.image else None,
        build=scalar(context, service.name).shown if context else None if build is None else ".",
        ports=[_port(each) for each in service.bindings],
        depends_on=_shown(service.dependencies),
        profiles=_shown(service.profiles),
    )


def _port(binding: ports.Binding) -> Port:
    published = ports.written(binding.published) if binding.published else None
    if binding.is_secret:  # no number that may have come from the secret is given
        shown = binding.where.shown
        target = binding.targets[0] if str(binding.targets[0]) in shown else 0
        return Port(published=shown, target=target, protocol=binding.protocol)
    return Port(
        published=published,
        target=binding.targets[0],
        last_target=binding.targets[-1] if binding.targets[1:] else None,
        protocol=binding.protocol,
        host_ip=binding.host or None,
    )


def _detailed(brief: Service, service: Definition, env_files: EnvFiles) -> Service:
    restart = service.keys.get("restart")
    details = {
        "restart": restart.shown if restart else None,
        "networks": _shown(service.items("networks")),
        "volumes": [":".join(p.shown for p in mount.parts) for mount in service.mounts] or None,
        "environment": env_files.shown(service) or None,
    }
    return brief.model_copy(update=details)
