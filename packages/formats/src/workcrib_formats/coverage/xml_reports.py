"""Cobertura, Clover and JaCoCo XML."""

import posixpath
import re
from collections import Counter, defaultdict
from xml.etree.ElementTree import Element

from workcrib_core.errors import UserError
from workcrib_formats import safe_xml
from workcrib_formats.coverage.report import Records, Report, count, merged

_CONDITIONS = re.compile(r"\((\d+)/(\d+)\)")


def parse(data: bytes, name: str) -> Report:
    root = safe_xml.root_tag(data, name)
    if root == "report":
        return _jacoco(data, name)
    if root == "coverage":
        return _cobertura_or_clover(data, name)
    raise UserError(
        f"{name} is XML with the root <{root}>, which is no Cobertura, Clover or JaCoCo report. "
        "Have the coverage tool write one of those, or LCOV."
    )


def _cobertura_or_clover(data: bytes, name: str) -> Report:
    """Both have the root `coverage`. Clover's files are in a `project`."""
    cobertura: defaultdict[str, Records] = defaultdict(Records)
    clover: defaultdict[str, Records] = defaultdict(Records)
    sources = []
    for element, ancestors in safe_xml.elements(data, name, "source", "class", "file"):
        section = ancestors[1].tag if ancestors[1:] else ""
        if element.tag == "source":
            sources.append((element.text or "").strip())
        elif element.tag == "file" and section == "project":
            _clover_file(element, clover[element.get("path") or element.attrib["name"]])
        elif element.tag == "class" and ancestors[-1].tag != "file":
            _cobertura_class(element, cobertura[element.attrib["filename"]])
    return (
        merged("clover", clover)
        if clover
        else merged("cobertura", cobertura, filter(None, sources))
    )


def _cobertura_class(element: Element, file: Records) -> None:
    # A method's lines repeat its class's, or add the line that declares it.
    for line in element.findall("lines/line") or element.iter("line"):
        number = int(line.attrib["number"])
        file.line(number, count(line.attrib["hits"]))
        if conditions := _CONDITIONS.search(line.get("condition-coverage", "")):
            file.branches((element.get("name"), number), int(conditions[1]), int(conditions[2]))


def _clover_file(element: Element, file: Records) -> None:
    for index, line in enumerate(element.iter("line")):
        if line.get("type") == "method":
            continue
        number = int(line.attrib["num"])
        true, false = count(line.get("truecount", "0")), count(line.get("falsecount", "0"))
        file.line(number, count(line.attrib["count"]) if "count" in line.attrib else true + false)
        if line.get("type") != "cond":
            continue
        if "count" in line.attrib:  # Istanbul puts the branches taken and missed in these fields
            file.branches(index, true, true + false)
        else:
            file.branches(index, bool(true) + bool(false), 2)


def _jacoco(data: bytes, name: str) -> Report:
    files: defaultdict[tuple[str, str], Records] = defaultdict(Records)
    for element, ancestors in safe_xml.elements(data, name, "sourcefile", "class"):
        if element.tag == "class":  # asked for only so that it is freed
            continue
        module = "/".join(each.get("name", "") for each in ancestors if each.tag == "group")
        source = posixpath.basename(element.attrib["name"])
        file = files[module, posixpath.join(ancestors[-1].get("name", ""), source)]
        for line in element.iter("line"):
            number, taken = int(line.attrib["nr"]), count(line.get("cb", "0"))
            file.hits[number] |= count(line.get("ci", "0")) > 0
            file.branches(number, taken, taken + count(line.get("mb", "0")))
    # Two modules may each have a file of one name and package.
    modules = Counter(path for _, path in files)
    return merged(
        "jacoco",
        {
            posixpath.join(module, path) if modules[path] > 1 else path: file
            for (module, path), file in files.items()
        },
    )
