"""Whatever a file holds, a reader gives a result or a UserError."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workcrib_core import UserError
from workcrib_core.files import Files
from workcrib_environments.compose import summary
from workcrib_environments.dockerfile import analysis
from workcrib_environments.variables import templates, validation

quick = settings(max_examples=100, deadline=None)

KEYS = """image build ports environment volumes depends_on networks extends env_file profiles links
secrets labels command network_mode target source path service file required args context type"""
WORDS = st.sampled_from(
    ["", "a", "b", "1:1", "a=b", "${A}", "service:a", "volume", "c.yaml", 1, None]
)
KEY = st.sampled_from([*KEYS.split(), "a"])
NODES = st.recursive(
    WORDS, lambda n: st.lists(n, max_size=2) | st.dictionaries(KEY, n, max_size=2), max_leaves=4
)
SERVICES = st.dictionaries(st.sampled_from("ab"), st.dictionaries(KEY, NODES, max_size=2))
PROJECTS = st.fixed_dictionaries({"services": SERVICES}) | st.fixed_dictionaries(
    {"services": SERVICES}, optional={"include": NODES, "volumes": NODES, "name": NODES}
)


def texts(*pieces):
    return st.lists(st.sampled_from([*pieces, *" \n\"'\\#=$}a", "${", ":-"]), max_size=14).map(
        "".join
    )


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    return Files(folder, [folder], folder / "home")


def written(files, name, text):
    (files.base / name).write_text(text)
    return files.base / name


@quick
@given(PROJECTS, PROJECTS, st.sampled_from(["", "!reset ", "!override "]), st.integers(1, 5))
def test_compose_files(files, base, over, tag, place):
    parts = json.dumps(over).split(": ", place)
    tagged = ": ".join([*parts[:-1], tag + parts[-1]])
    paths = [written(files, "c.yaml", json.dumps(base)), written(files, "o.yaml", tagged)]
    for each in (paths[:1], paths[1:], paths):
        with suppress(UserError):
            found = summary.summarize(files, each, None, None, "", 0)
            assert len(found.services) == found.service_count


@quick
@given(
    texts(
        "\nRUN ",
        "\nCOPY ",
        "\nENV ",
        "\nARG ",
        "\nFROM ",
        "\nUSER ",
        "\nWORKDIR ",
        "[",
        "]",
        "<<a",
        "--a",
        "|",
    )
)
def test_dockerfiles(files, text):
    with suppress(UserError):
        assert analysis.analyze(written(files, "Dockerfile", f"FROM a\n{text}"), "", 0).stages


@quick
@given(texts("\nA=", "\nB=", "export ", "A", "zq9", "\r"))
def test_a_template_has_the_variables_of_its_source(files, text):
    source = written(files, ".env", text)
    validation.validate(files, source, None, None, 0)
    try:
        template, count = templates.template_of(source)
    except UserError:
        return
    assert templates.template_of(written(files, "t.env", template))[1] == count
