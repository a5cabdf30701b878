"""OSV records: which versions one affects, what fixes it, and how severe it is."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import cvss  # type: ignore[import-untyped]
import semver
from packaging.utils import canonicalize_name
from packaging.version import Version

from workcrib_codebase.package_models import Severity
from workcrib_formats.lockfiles import GO, PYPI, Package

Record = dict[str, Any]

_SCORERS = {"CVSS_V4": cvss.CVSS4, "CVSS_V3": cvss.CVSS3, "CVSS_V2": cvss.CVSS2}
_BANDS: list[tuple[float, Severity]] = [(9, "critical"), (7, "high"), (4, "medium"), (0, "low")]
_WORDS: dict[str, Severity] = {word: word for _, word in _BANDS} | {"moderate": "medium"}


def key_of(ecosystem: str, name: str) -> tuple[str, str]:
    return ecosystem, canonicalize_name(name) if ecosystem == PYPI else name


def keys_of(record: Record) -> set[tuple[str, str]]:
    named = (entry["package"] for entry in record.get("affected") or () if "package" in entry)
    return {key_of(package["ecosystem"], package["name"]) for package in named}


def osv_version(package: Package) -> str:
    version = package.version or ""
    if package.ecosystem == PYPI:
        return version.partition("+")[0]  # records list releases, and `+cpu` is a build of one
    return version.removeprefix("v") if package.ecosystem == GO else version


@lru_cache(maxsize=50_000)
def ordered(ecosystem: str, version: str) -> Any:
    """A value that sorts as the ecosystem's versions do, or None if this is not one."""
    with suppress(ValueError):
        if ecosystem == PYPI:
            return Version(Version(version).public)
        return semver.Version.parse(version.removeprefix("v"), optional_minor_and_patch=True)
    return None


def _entries(record: Record, package: Package) -> Iterator[Record]:
    wanted = key_of(package.ecosystem, package.name)
    return (e for e in record.get("affected") or () if wanted in keys_of({"affected": [e]}))


def _timelines(record: Record, package: Package) -> Iterator[list[tuple[Any, str, str]]]:
    """Each range's events in the order of their versions. An introduction at "0" has no order."""
    for entry in _entries(record, package):
        for span in entry.get("ranges") or ():
            if span["type"] in ("SEMVER", "ECOSYSTEM"):
                pairs = [(kind, str(at)) for event in span["events"] for kind, at in event.items()]
                first = [(None, *pair) for pair in pairs if pair == ("introduced", "0")]
                rest = [
                    (order, kind, at)
                    for kind, at in pairs
                    if at != "0" and (order := ordered(package.ecosystem, at)) is not None
                ]
                # At one version, a fix ends the range before and an introduction starts the next.
                yield first + sorted(rest, key=lambda event: event[:2])


def _is_inside(version: Any, events: list[tuple[Any, str, str]]) -> bool:
    inside = False
    for order, kind, _ in events:
        if kind == "introduced":
            inside = inside or order is None or version >= order
        elif (kind == "fixed" and version >= order) or (
            kind == "last_affected" and version > order
        ):
            inside = False
    limits = [order for order, kind, _ in events if kind == "limit"]
    return inside and (not limits or version < max(limits))


def affects(record: Record, package: Package) -> bool:
    """The package's version must be one that `ordered` knows."""
    version = ordered(package.ecosystem, osv_version(package))
    listed = (
        str(each) for entry in _entries(record, package) for each in entry.get("versions") or ()
    )
    return any(_is_inside(version, events) for events in _timelines(record, package)) or any(
        (order := ordered(package.ecosystem, each)) is not None and order == version
        for each in listed
    )


def fixed_version(records: list[Record], package: Package) -> str | None:
    """The first fix after the package's version that none of the records holds to be affected."""
    if (version := ordered(package.ecosystem, osv_version(package))) is None:
        return None
    timelines = [events for record in records for events in _timelines(record, package)]
    fixes = sorted(e for events in timelines for e in events if e[1] == "fixed" and e[0] > version)
    # One database may know of a fix while another still has the range open.
    closed = [events for events in timelines if events and events[-1][1] != "introduced"]
    for order, _, text in fixes:
        if not any(_is_inside(order, events) for events in closed):
            return "v" + text.removeprefix("v") if package.ecosystem == GO else text
    return None


def severity_of(record: Record, package: Package) -> tuple[Severity, float | None]:
    """The database's own rating, else the band of the newest CVSS vector; and that one's score."""
    vectors = {
        each.get("type"): each.get("score")
        for holder in (record, *_entries(record, package))
        for each in holder.get("severity") or ()
    }
    score = None
    for kind, scorer in _SCORERS.items():
        if score is None and kind in vectors:
            with suppress(cvss.CVSSError):
                score = float(scorer(vectors[kind]).base_score)
    if record["id"].startswith("MAL-"):  # malware
        return "critical", score
    if rated := _WORDS.get(str((record.get("database_specific") or {}).get("severity")).lower()):
        return rated, score
    return "unknown" if score is None else next(w for least, w in _BANDS if score >= least), score


def same_flaws(records: list[Record]) -> list[list[Record]]:
    """Groups of records that are aliases of each other, such as a GHSA and a PYSEC."""
    groups: list[tuple[set[str], list[Record]]] = []
    for record in records:
        names, members = {record["id"], *(record.get("aliases") or ())}, [record]
        for group in [group for group in groups if group[0] & names]:
            groups.remove(group)
            names, members = names | group[0], group[1] + members
        groups.append((names, members))
    return [members for _, members in groups]
