import json

import pytest


@pytest.fixture
def files(crib):
    """Writes files into the workspace. What is not text or bytes is written as JSON."""

    def write(contents):
        for name, content in contents.items():
            crib.write(name, content if isinstance(content, str | bytes) else json.dumps(content))

    return write


@pytest.fixture
def npm_lock():
    """A package-lock.json from each package's `name@version` and its other fields."""

    def lock(packages, direct=()):
        entries = {"": {"dependencies": dict.fromkeys(direct, "*")}}
        for package, fields in packages.items():
            name, _, version = package.rpartition("@")
            entries[f"node_modules/{name}"] = {"version": version, **fields}
        return {"lockfileVersion": 3, "packages": entries}

    return lock
