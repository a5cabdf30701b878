import json

import pytest

from workcrib_formats.lockfiles import Registries, read_lockfile

OURS = "https://registry.example"
LOCKFILES = {
    "pnpm-lock.yaml": "lockfileVersion: 9\npackages: {'@firm/ui@1.0.0': {}, 'tiny@1.0.0': {}}",
    "requirements.txt": "Firm_Tax==1\ntiny==1",
    "go.mod": "require code.example/firm/tax v1.0.0\nrequire code.example/tiny v1.0.0",
    "package-lock.json": json.dumps(
        {
            "lockfileVersion": 3,
            "packages": {
                "node_modules/@firm/ui": {"version": "1.0.0", "resolved": f"{OURS}/own/ui.tgz"},
                "node_modules/tiny": {"version": "1.0.0", "resolved": f"{OURS}/npm/tiny.tgz"},
            },
        }
    ),
}


@pytest.mark.parametrize(
    ("lockfile", "home", "options", "public"),
    [
        ("pnpm-lock.yaml", {}, {}, ["@firm/ui", "tiny"]),
        ("pnpm-lock.yaml", {".npmrc": f"@firm:registry={OURS}"}, {}, ["tiny"]),
        ("pnpm-lock.yaml", {".config/pnpm/rc": f"registry = {OURS}"}, {}, []),
        ("pnpm-lock.yaml", {".yarnrc.yml": f"npmRegistryServer: {OURS}"}, {}, []),
        ("pnpm-lock.yaml", {}, {"env": {"npm_config_registry": OURS}}, []),
        ("pnpm-lock.yaml", {}, {"private": ["@firm"]}, ["tiny"]),
        (
            "pnpm-lock.yaml",
            {".npmrc": f"registry={OURS}\n@firm:registry={OURS}"},
            {"mirrors": ["registry.example"]},
            ["tiny"],
        ),
        ("package-lock.json", {}, {}, []),
        ("package-lock.json", {}, {"mirrors": [f"{OURS}/npm/"]}, ["tiny"]),
        ("package-lock.json", {}, {"mirrors": ["registry.ex"]}, []),
        ("requirements.txt", {".pip/pip.conf": f"[global]\nextra-index-url =\n  {OURS}"}, {}, []),
        ("requirements.txt", {".config/uv/uv.toml": f"[[index]]\nurl = '{OURS}'"}, {}, []),
        (
            "requirements.txt",
            {"project/pyproject.toml": f"[[tool.uv.index]]\nurl = '{OURS}'"},
            {},
            [],
        ),
        ("requirements.txt", {}, {"env": {"PIP_INDEX_URL": OURS}}, []),
        (
            "requirements.txt",
            {".pip/pip.conf": f"# index-url = {OURS}"},
            {"private": ["firm_*"]},
            ["tiny"],
        ),
        ("go.mod", {".config/go/env": "GOPRIVATE=code.example/firm"}, {}, ["code.example/tiny"]),
    ],
)
def test_the_users_own_settings_decide_what_is_public(tmp_path, lockfile, home, options, public):
    for name, text in {**home, f"project/{lockfile}": LOCKFILES[lockfile]}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    env = {"HOME": str(tmp_path), **options.get("env", {})}
    registries = Registries(**options | {"env": env})
    packages = read_lockfile(tmp_path / "project" / lockfile, registries=registries).packages
    assert [each.name for each in packages if each.origin == "public"] == public
