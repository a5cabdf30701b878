import json
import shutil

import pytest

from workcrib_core import UserError
from workcrib_environments.variables import dotenv


@pytest.fixture
def entries(crib, samples):
    """The expected results that have a given field, with their files in the workspace."""
    shutil.copytree(
        samples / "containers", crib.folder, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    for path in list(crib.folder.rglob("dot.env")):
        shutil.copyfile(path, path.with_name(".env"))
    expected = json.loads((crib.folder / "expected.json").read_text())["files"]

    def having(field):
        found = [
            (names, each)
            for key, each in expected.items()
            if field in each and (crib.folder / (names := key.split(" + "))[0]).exists()
        ]
        return found or pytest.skip(f"no sample with {field} is present")

    return having


def test_compose_files_give_their_services_and_ports(crib, entries):
    for (name, *others), expected in entries("detail"):
        overrides = [str((crib.folder / name).with_name(each.split("/")[-1])) for each in others]
        found = crib.call("parse-compose", filePath=name, overrides=overrides)
        assert found["valid"], name
        assert sorted(found["volumes"]) == expected["volumes"]
        assert {each["name"] for each in found["services"]} == set(expected["detail"])
        for service in found["services"]:
            detail = expected["detail"][service["name"]]
            assert (service["image"], "build" in service) == (detail["image"], detail["build"])
            assert sorted(service.get("dependsOn", [])) == detail["depends_on"]
            ours, theirs = (
                sorted((p.get("published", ""), p["target"], p["protocol"]) for p in side["ports"])
                for side in (service, detail)
            )
            assert ours == theirs, name


def test_dockerfiles_give_their_stages(crib, entries):
    for [name], expected in entries("stages"):
        found = crib.call("analyze-dockerfile", filePath=name)["stages"]
        for ours, theirs in zip(found, expected["stages"], strict=True):
            assert (ours["base"], ours["baseIsStage"]) == (theirs["base"], theirs["base_is_stage"])
            assert (ours.get("name"), ours.get("user")) == (theirs["name"], theirs["user"])
            for port, written in zip(ours.get("expose", []), theirs["expose"], strict=True):
                # The expected values leave variables as they are written.
                assert port.isdigit() if "$" in written else port == written, name


def test_env_files_give_their_values(crib, entries):
    for [name], expected in entries("values"):
        found = dotenv.read(crib.folder / name).variables
        assert {key: each.value for key, each in found.items()} == expected["values"], name
    for [name], _ in entries("compose_rejects"):
        with pytest.raises(UserError, match="line"):
            dotenv.read(crib.folder / name)
