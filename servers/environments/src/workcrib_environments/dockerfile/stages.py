"""A Dockerfile's stages, with their ARG and ENV values filled in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workcrib_core.errors import UserError
from workcrib_environments.disclosure import names_a_secret
from workcrib_environments.dockerfile.instructions import Instruction, parse
from workcrib_environments.interpolation import Expander, InterpolationError
from workcrib_formats.textfiles import read_text

MAX_BYTES = 1_000_000
MAX_STAGES = 500


@dataclass(eq=False)
class Stage:
    start: Instruction
    base: str
    name: str | None
    parent: "Stage | None"
    variables: dict[str, str]
    preamble: list[Instruction]  # the ARGs before the first FROM, in the first stage
    instructions: list[Instruction] = field(default_factory=list)
    exposed: list[str] = field(default_factory=list)
    user: str | None = None

    @property
    def lineage(self) -> list["Stage"]:
        """The stages whose layers it has, itself last."""
        found = [self]
        while parent := found[-1].parent:
            found.append(parent)
        return found[::-1]

    def all(self, keyword: str) -> list[Instruction]:
        return [each for each in self.instructions if each.keyword == keyword]


def expanded(text: str, variables: Mapping[str, str]) -> str:
    """A variable that only the build can know, or that holds a secret, stays as `${NAME}`."""
    if "$" not in text:
        return text
    unknown: set[str] = set()
    expander = Expander(
        lambda name: (
            f"${{{name}}}" if name in unknown or names_a_secret(name) else variables.get(name)
        )
    )
    try:
        expander.expand(text)
        unknown.update(expander.missing)
        result = expander.expand(text)
    except InterpolationError:
        return text
    return result if len(result) <= 10_000 else text


def read(path: Path) -> list[Stage]:
    stages: list[Stage] = []
    preamble: list[Instruction] = []
    arguments: dict[str, str] = {}
    for each in parse(read_text(path, MAX_BYTES), path.name):
        where = f"{path.name}, line {each.line}"
        if each.keyword == "FROM":
            if len(stages) == MAX_STAGES:
                raise UserError(f"{path.name} has more than {MAX_STAGES} stages. Split it.")
            stages.append(_stage(each, stages, arguments, [] if stages else preamble, where))
        elif stages:
            _apply(each, stages[-1], arguments)
        elif each.keyword == "ARG":
            preamble.append(each)
            arguments |= {k: expanded(v, arguments) for k, v in each.pairs.items() if v is not None}
        else:
            raise UserError(f"{where}: only ARG may come before the first FROM. Move it down.")
    if not stages:
        raise UserError(f"{path.name} has no FROM, so it is no Dockerfile. Give one that has.")
    return stages


def _stage(
    start: Instruction,
    earlier: list[Stage],
    arguments: dict[str, str],
    preamble: list[Instruction],
    where: str,
) -> Stage:
    image, *rest = start.words
    if rest and (len(rest) != 2 or rest[0].lower() != "as"):
        raise UserError(f"{where}: write FROM image, or FROM image AS name, with nothing after it.")
    base = expanded(image, arguments)
    parent = next(
        (each for each in earlier if each.name and each.name.lower() == base.lower()), None
    )
    return Stage(
        start,
        base,
        rest[1] if rest else None,
        parent,
        dict(parent.variables) if parent else {},
        preamble,
    )


def _apply(each: Instruction, stage: Stage, arguments: dict[str, str]) -> None:
    stage.instructions.append(each)
    if each.keyword in ("ARG", "ENV"):
        for name, value in each.pairs.items():
            if value is not None:
                stage.variables[name] = expanded(value, stage.variables)
            elif name in arguments:
                stage.variables[name] = arguments[name]
    elif each.keyword == "EXPOSE":
        stage.exposed += expanded(" ".join(each.words), stage.variables).split()
    elif each.keyword == "USER":
        stage.user = expanded(each.words[0], stage.variables)
