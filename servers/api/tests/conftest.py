from textwrap import dedent

import pytest

from workcrib_testkit.loopback import serving


@pytest.fixture
def project(crib):
    """Writes the files, and gives the endpoints of `path` as a set of `METHOD /path`."""

    def endpoints(files, path="."):
        for name, text in files.items():
            crib.write(name, dedent(text))
        items = crib.items("extract-endpoints", filePath=path)
        found = {f"{each['method']} {each['path']}" for each in items}
        assert len(found) == len(items)
        return found

    return endpoints


@pytest.fixture
def serve(crib):
    """Starts a loopback server. Gives its address, and the list of the requests that it gets."""

    def start(answer=lambda _: (200, {"ok": True}, {})):
        seen = []
        return crib.enter_context(serving(lambda got: seen.append(got) or answer(got))), seen

    return start
