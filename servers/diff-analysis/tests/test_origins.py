"""A value of the request is followed through variables, until something checks it."""

import pytest

HANDLERS = {
    "py": (
        "def get():\n    name = request.args.get('n')\n@    return open(os.path.join(d, name))\n"
    ),
    "js": "function get(req) {\n  const { name } = req.query;\n@  fs.unlink(`${d}/${name}`);\n}\n",
    "go": 'func get() {\n\tname := r.FormValue("n")\n@\tos.Open(filepath.Join(d, name))\n}\n',
    "java": "class A {\n  void get(@RequestParam String name) {\n@    Path.of(d, name);\n  }\n}\n",
}


@pytest.mark.parametrize(
    ("extension", "between", "fires"),
    [
        ("py", "if not name: abort(400)", True),
        ("py", "if name not in known: abort(400)", False),
        ("py", "name = files[name]", False),
        ("py", "name = name.strip()", True),
        ("py", "name = secure_filename(name)", False),
        ("js", "if (!name) return;", True),
        ("js", "validateName(name);", False),
        ("go", 'if name == "" { return }', True),
        ("go", "if !filepath.IsLocal(name) { return }", False),
        ("java", "if (name == null) return;", True),
        ("java", 'if (name.contains("..")) return;', False),
    ],
)
def test_a_path_from_the_request_is_a_finding_unless_it_is_checked(
    found, diff_of, extension, between, fires
):
    code = HANDLERS[extension].replace("\n@", f"\n    {between}\n")
    findings = found(diff=diff_of(f"app.{extension}", "", code))
    assert findings == [(f"{extension}-path-traversal", 4)] * fires


@pytest.mark.parametrize(("test", "fires"), [("@", True), ("@ and is_safe_url(@)", False)])
def test_a_part_of_the_request_may_be_checked_without_a_variable(found, diff_of, test, fires):
    code = f"def back():\n    if {test}:\n        return redirect(@)\n"
    diff = diff_of("app.py", "", code.replace("@", "request.args.get('next')"))
    assert found(diff=diff) == [("py-open-redirect", 3)] * fires
