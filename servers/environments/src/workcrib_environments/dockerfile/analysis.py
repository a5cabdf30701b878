"""A Dockerfile as `analyze-dockerfile` gives it."""

import re
from collections.abc import Iterator
from pathlib import Path

from workcrib_core import secrets
from workcrib_core.errors import shortened
from workcrib_core.models import Finding
from workcrib_environments import models
from workcrib_environments.disclosure import is_inline_secret
from workcrib_environments.dockerfile import run_checks, stages
from workcrib_environments.dockerfile.instructions import Instruction
from workcrib_environments.dockerfile.rules import RULES
from workcrib_environments.dockerfile.stages import Stage
from workcrib_environments.images import is_pinned

Broken = Iterator[tuple[Instruction, str, str]]

# Official images that start as root and never drop it. Nothing is assumed of any other.
_ROOT_IMAGE = re.compile(
    r"(?:alpine|debian|ubuntu|fedora|busybox|python|node|golang|ruby|rust|openjdk|eclipse-temurin)(?:[:@].*)?"
)
_FETCHED_OR_UNPACKED = re.compile(r"://|^git@|\$|\.(?:tar|t[gbx]z2?|gz|bz2|xz|zst)\*?$")
_SECRET_FILE = re.compile(r"(?:^|/)(?:\.env|id_(?:rsa|ed25519|ecdsa)|\.netrc|\.aws/credentials)$")


def analyze(path: Path, shown: str, offset: int) -> models.DockerfileAnalysis:
    found = stages.read(path)
    findings = []
    for instruction, name, detail in _broken(found):
        severity, codes, message, fix = RULES[name]
        if instruction.ignored.isdisjoint([name, *codes.split()]):
            message = message.format(_quoted(detail))
            findings.append(
                Finding(
                    rule=name,
                    severity=severity,
                    file=shown,
                    line=instruction.line,
                    message=message,
                    fix=fix,
                )
            )
    findings = models.worst_first(findings)
    return models.DockerfileAnalysis(
        stages=[
            models.Stage(
                base=_quoted(stage.base),
                name=stage.name and _quoted(stage.name),
                line=stage.start.line,
                base_is_stage=bool(stage.parent),
                user=stage.user and _quoted(stage.user),
                expose=[_quoted(port) for port in stage.exposed] or None,
            )
            for stage in found
        ],
        finding_count=len(findings),
        findings=findings[offset:],
    )


def _quoted(text: str) -> str:
    return shortened(secrets.redact(text), 300)


def _broken(found: list[Stage]) -> Broken:
    shipped, names = found[-1].lineage, set()
    for stage in found:
        if stage.name and stage.name.lower() in names:
            yield stage.start, "duplicate-stage", stage.name
        names.add((stage.name or "").lower())
        if not (
            stage.parent or stage.base == "scratch" or "$" in stage.base or is_pinned(stage.base)
        ):
            yield stage.start, "unpinned-image", stage.base
        yield from _order(stage)
        yield from _runs(stage, stage in shipped)
        for each in stage.preamble + stage.instructions:
            for rule, detail in (*_secrets(each), *_form(each), *_copies(each, stage)):
                yield each, rule, detail
    if last := next((stage for stage in reversed(shipped) if stage.user), None):
        if (last.user or "").partition(":")[0] in ("root", "0"):
            yield last.all("USER")[-1], "root-user", ""
    # An entry point may drop root itself.
    elif _ROOT_IMAGE.fullmatch(shipped[0].base) and not any(
        _drops_root(stage) for stage in shipped
    ):
        yield found[-1].start, "no-user", shipped[0].base


def _drops_root(stage: Stage) -> bool:
    return any(re.search(r"\b(?:gosu|su-exec|setpriv)\b", each.text) for each in stage.instructions)


def _order(stage: Stage) -> Broken:
    for keyword in ("CMD", "ENTRYPOINT", "HEALTHCHECK"):
        for each in stage.all(keyword)[:-1]:
            yield each, "overridden-instruction", keyword
    for each in run_checks.stale_updates(stage.all("RUN")):
        yield each, "stale-package-index", ""
    for each in stage.all("WORKDIR")[:1]:
        is_absolute = re.match(r"[/$\\]|[A-Za-z]:", each.words[0])
        if not is_absolute and not any(owner.all("WORKDIR") for owner in stage.lineage[:-1]):
            yield each, "relative-workdir", ""
    has_source = False
    for each in stage.instructions:
        if each.keyword in ("COPY", "ADD") and not each.flag("from"):
            has_source = has_source or each.words[0] in (".", "./")
        elif program := run_checks.installs_dependencies(each):
            if has_source:
                yield each, "source-before-install", program
            return


def _runs(stage: Stage, is_shipped: bool) -> Broken:
    shells = [each for ancestor in stage.lineage[:-1] for each in ancestor.all("SHELL")]
    for each in stage.instructions:
        if each.keyword == "SHELL":
            shells.append(each)
        elif each.keyword == "RUN":
            has_pipefail = bool(
                shells and re.search("pipefail|powershell|pwsh|cmd", shells[-1].text)
            )
            found = list(run_checks.broken(each, has_pipefail))
            found += run_checks.wasteful(each, stage) if is_shipped else ()
            yield from ((each, rule, detail) for rule, detail in found)


def _secrets(each: Instruction) -> Iterator[tuple[str, str]]:
    pairs = each.pairs if each.keyword in ("ENV", "ARG") else {}
    names = [
        name
        for name, value in pairs.items()
        if value and "$" not in value and is_inline_secret(name, value)
    ]
    yield from (("inline-secret", name) for name in names)
    if not names and secrets.find("\n".join([each.text, *each.heredocs])):
        yield "inline-secret", f"this {each.keyword}"


def _form(each: Instruction) -> Iterator[tuple[str, str]]:
    keyword = each.keyword
    if keyword == "MAINTAINER":
        yield "maintainer", ""
    elif keyword in ("CMD", "ENTRYPOINT", "RUN") and each.exec_form is None:
        if re.match(r"""\[(?:["'“]|\s+["'][^"']*["'],)""", each.text):
            yield "malformed-exec-form", keyword
        elif keyword != "RUN" and not re.search(r"\bexec ", each.text):
            yield "shell-form", keyword
    elif keyword == "EXPOSE":
        for word in each.words:
            if any(int(number) > 65535 for number in re.findall(r"\d{5,9}", word)):
                yield "invalid-port", word


def _copies(each: Instruction, stage: Stage) -> Iterator[tuple[str, str]]:
    if each.keyword not in ("COPY", "ADD") or each.heredocs:
        return
    *sources, destination = each.words
    if sources[1:] and not re.search(r"[/\\]\.?$|^\.\.?$|\$", destination):
        yield "copy-destination", ""
    if stage.name and stage.name.lower() in map(str.lower, each.flag("from")):
        yield "copy-from-itself", ""
    if each.keyword == "ADD" and not any(map(_FETCHED_OR_UNPACKED.search, sources)):
        yield "add-for-copy", ""
    yield from (("copied-secret", source) for source in sources if _SECRET_FILE.search(source))
