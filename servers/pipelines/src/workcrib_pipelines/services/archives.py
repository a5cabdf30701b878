"""JUnit reports inside a zip archive. Nothing is unpacked to disk."""

import io
import zipfile
import zlib

from workcrib_core import UserError
from workcrib_formats import junit, report_files, safe_xml

_ROOT_WITHIN = 16_384


class DamagedError(UserError):
    """The archive, or a report in it, cannot be read."""


def cases(archive: bytes, name: str) -> list[junit.Case]:
    """The cases of every report in the archive. Other files are passed over."""
    try:
        return _cases(archive, name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise DamagedError(f"{name} is a damaged or encrypted zip archive.") from None
    except UserError as error:
        raise DamagedError(str(error)) from None


def _cases(archive: bytes, name: str) -> list[junit.Case]:
    if archive.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):  # uploaded without zipping
        return _of_report(archive, name)
    if not archive.startswith(b"PK"):
        return []
    found = []
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        members = [each for each in opened.infolist() if each.filename.lower().endswith(".xml")]
        report_files.check_size(sum(each.file_size for each in members), f"The XML in {name}")
        for member in members:
            with opened.open(member) as file:
                found += _of_report(file.read(member.file_size), f"{name}/{member.filename}")
    return found


def _of_report(data: bytes, name: str) -> list[junit.Case]:
    likely = b"<testsuite" in data[:_ROOT_WITHIN]
    is_report = likely and safe_xml.root_tag(data, name).startswith("testsuite")
    return junit.parse(data, name).cases if is_report else []
