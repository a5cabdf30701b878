"""import-linter's contract, made from the packages that are there, so there is no list to edit."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_server_imports_only_the_shared_packages_and_the_core_imports_none(tmp_path):
    servers = [package.name for package in ROOT.glob("servers/*/src/workcrib_*")]
    layers = [[*servers, "workcrib_cli"], ["workcrib_formats", "workcrib_contracts"]]
    layers.append(["workcrib_core"])
    config = tmp_path / "layers.toml"
    config.write_text(f"""
[tool.importlinter]
root_packages = {[name for layer in layers for name in layer]}

[[tool.importlinter.contracts]]
name = "Layers"
type = "layers"
layers = {[" | ".join(layer) for layer in layers]}
""")
    linter = Path(sys.executable).with_name("lint-imports")
    done = subprocess.run(
        [linter, "--no-cache", "--config", config], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 kept" in done.stdout
