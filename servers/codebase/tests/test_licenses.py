import pytest

SITE = ".venv/lib/python3.12/site-packages"
MIT = "Permission is hereby granted, free of charge, … notice shall be\nincluded in all copies"


def licenses(crib, **options):
    return {
        e["name"]: e["license"] for e in crib.items("license-audit", projectPath=".", **options)
    }


@pytest.mark.parametrize(
    ("stated", "allow", "allowed"),
    [
        ("(MIT OR GPL-3.0-only)", ["mit"], True),
        ("MIT AND GPL-3.0-only", ["MIT"], False),
        ("ISC OR MIT AND GPL-3.0", ["ISC"], True),
        ("(ISC OR MIT) AND GPL-3.0", ["ISC"], False),
        ("MIT/Apache-2.0", ["Apache 2.0"], True),
        ("LGPL-3.0-only", ["GPL-3.0-only"], False),
        ("GPL-2.0+", ["GPL-3.0"], True),
        ("GPL-3.0-or-later", ["GPL-2.0-only"], False),
        ("Apache-2.0 WITH LLVM-exception", ["Apache-2.0"], True),
        ("Apache-2.0 WITH LicenseRef-scancode-commons-clause", ["Apache-2.0"], False),
        ("MIT OR AGPL-3.0-only", None, True),
        ("GNU Lesser General Public License v3 or later (LGPLv3+)", ["LGPL-3.0-only"], True),
        ("GNU General Public License v2 (GPLv2)", None, False),
        ("GNU Affero General Public License v3", None, False),
        ("UNLICENSED", None, False),
        ("Unlicense", None, True),
        ("SEE LICENSE IN terms.txt", None, None),
        ("BSD", None, None),
        ("MIT OR (", None, None),
    ],
)
def test_an_expression_is_evaluated_and_not_matched(crib, files, npm_lock, stated, allow, allowed):
    files({"package-lock.json": npm_lock({"a@1.0.0": {"license": stated}})})
    found = crib.call("license-audit", projectPath=".", **{"allow": allow} if allow else {})
    assert found["items"][0]["allowed"] is allowed
    assert found["unknown"] == ["a 1.0.0"] * (allowed is None)


def test_installed_metadata_counts_only_for_the_locked_version(crib, files, npm_lock):
    files(
        {
            "package-lock.json": npm_lock({"@s/a@1.0.0": {}, "b@2.0.0": {}}),
            "node_modules/.pnpm/@s+a@1.0.0/node_modules/@s/a/package.json": {
                "name": "@s/a",
                "version": "1.0.0",
                "licenses": [{"type": "ISC"}],
            },
            "node_modules/b/package.json": {"name": "b", "version": "1.0.0", "license": "MIT"},
            "requirements.txt": "c-c==1\nd==1\ne==1\nf==2",
            ".venv/pyvenv.cfg": "",
            f"{SITE}/c_c-1.dist-info/METADATA": "License-Expression: MPL-2.0",
            f"{SITE}/d-1.dist-info/METADATA": "Classifier: License :: OSI Approved :: MIT License",
            f"{SITE}/e-1.dist-info/METADATA": "License: see the file",
            f"{SITE}/e-1.dist-info/licenses/LICENSE.txt": MIT,
            f"{SITE}/f-1.dist-info/METADATA": "License: MIT",
            "go.mod": "require code.example/g v1.0.0\nrequire code.example/h v1.0.0",
            "vendor/code.example/g/LICENSE": MIT,
            "vendor/code.example/h/LICENSE": f"Commons Clause: no selling.\n{MIT}",
            "Cargo.lock": "[[package]]\nname = 'i'\nversion = '1.0.0'\nsource = 'registry+x'",
            "vendor/i/Cargo.toml": "[package]\nversion = '1.0.0'\nlicense = 'Zlib'",
        }
    )
    assert licenses(crib) == {
        "@s/a": "ISC",
        "b": None,
        "c-c": "MPL-2.0",
        "d": "MIT",
        "e": "MIT",
        "f": None,
        "code.example/g": "MIT",
        "code.example/h": None,
        "i": "Zlib",
    }
    found = crib.call("license-audit", projectPath=".")
    assert (found["items"][0]["name"], found["notAllowed"], found["unknownCount"]) == ("c-c", 1, 3)


def test_a_link_out_of_the_allowed_folders_is_not_read(crib, files, tmp_path):
    files({"go.mod": "require code.example/g v1.0.0", "vendor/code.example/g/g.go": ""})
    (tmp_path / "LICENSE").write_text(MIT)
    (crib.folder / "vendor/code.example/g/LICENSE").symlink_to(tmp_path / "LICENSE")
    assert licenses(crib) == {"code.example/g": None}


def test_a_mistyped_license_is_refused(crib):
    assert "Did you mean Apache-2.0" in crib.error(
        "license-audit", projectPath=".", allow=["Apach-2.0"]
    )
