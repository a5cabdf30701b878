"""A change of 500 lines in four languages, and diffs of up to 5 MB.

The Python is the standard library's own. semgrep is the peer where it is on the PATH.
"""

import json
import shutil
import subprocess
import sysconfig
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench

LIBRARY = Path(sysconfig.get_path("stdlib"))
MODULES = ["shlex", "gettext", "cmd", "netrc", "smtplib"]
# Ten lines each, with one flaw.
FUNCTIONS = {
    "js": """\
export async function load@(db, request) {
  const names = [];
  try {
    const rows = await db.query("SELECT name FROM users WHERE id = " + request.id);
    for (const row of rows) names.push(row.name);
  } catch (error) {
    report(error);
  }
  return names;
}
""",
    "go": """\
func load@(id string) ([]byte, error) {
	body, err := fetch(id)
	if err != nil {
		return nil, err
	}
	digest := md5.Sum(body)
	store(id, digest)
	return body, nil
}

""",
    "java": """\
class Loader@ {
  int load(String name) throws IOException {
    int count = 0;
    for (String part : name.split(",")) {
      count += part.length();
    }
    Runtime.getRuntime().exec("tar xf " + name);
    return count;
  }
}
""",
}
# Fewer rules than ours, of the same kinds.
PATTERNS = {
    "python": ["eval(...)", "pickle.loads(...)", "os.system(...)", "$F(..., verify=False, ...)"],
    "javascript": ["eval(...)", '$DB.query("..." + $X)', "$E.innerHTML = $X", "it.only(...)"],
    "go": ["md5.Sum(...)", "des.NewCipher(...)", 'exec.Command("sh", "-c", $X)'],
    "java": ["Runtime.getRuntime().exec(...)", "new ObjectInputStream(...)"],
}


def run(bench: Bench) -> None:
    def git(*arguments: str) -> str:
        who = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        command = ["git", *who, *arguments]
        return subprocess.check_output(command, cwd=bench.folder, env=bench.env).decode()

    def write(name: str, text: str) -> None:
        (bench.folder / name).write_bytes(text.encode())

    files = {f"{name}.py": (LIBRARY / f"{name}.py").read_bytes().decode() for name in MODULES}
    for extension, function in FUNCTIONS.items():
        files[f"shop.{extension}"] = "".join(function.replace("@", str(n)) for n in range(30))
    git("init", "-q")
    for name, text in files.items():
        lines = text.splitlines(keepends=True)
        write(name, "".join(lines[:100] + lines[140 if name.endswith(".py") else 200 :]))
    git("add", ".")
    git("commit", "-qm", "Before")
    for name, text in files.items():
        write(name, text)
    diff = git("diff")

    ours, peer = bench.ours("diff-analysis"), bench.peer("code-review")
    calls = [partial(side.call, "analyze-diff", diff=diff) for side in (ours, peer) if side]
    bench.compare("`analyze-diff`, a diff of 500 lines", *calls, target="100 ms")
    bench.compare(
        "`analyze-diff`, the same change in its repository",
        partial(ours.call, "analyze-diff", repoPath="."),
        partial(_semgrep, bench, list(files)) if shutil.which("semgrep") else None,
        target="10x",
        peer="semgrep",
        rounds=3,
    )
    for megabytes in (0.5, 5):
        write("large.diff", _hunks(int(megabytes * 1e6)))
        large = partial(ours.call, "analyze-diff", diffPath="large.diff")
        bench.compare(f"`analyze-diff`, {megabytes} MB of hunks", large, target="linear", rounds=2)


def _semgrep(bench: Bench, files: list[str]) -> None:
    rules = [
        {
            "id": f"{name}{n}",
            "languages": [name],
            "pattern": each,
            "message": "",
            "severity": "INFO",
        }
        for name, patterns in PATTERNS.items()
        for n, each in enumerate(patterns)
    ]
    (config := bench.folder.parent / "rules.yaml").write_text(json.dumps({"rules": rules}))
    options = ["--metrics=off", "--disable-version-check", "--quiet", "--json"]
    command = ["semgrep", "scan", f"--config={config}", *options, *files]
    found = subprocess.check_output(command, cwd=bench.folder, env=bench.env)
    assert json.loads(found)["results"]


def _hunks(size: int) -> str:
    """A diff that adds 50 of every 100 lines to one module after another."""
    parts = []
    for path in sorted(LIBRARY.rglob("*.py")):
        if "site-packages" in path.parts:
            continue
        lines = path.read_bytes().decode(errors="replace").splitlines()
        name = path.relative_to(LIBRARY).as_posix()
        for at in range(0, len(lines) - 56, 100):
            marked = map(str.__add__, "   " + "+" * 50 + "   ", lines[at : at + 56])
            header = "" if at else f"--- a/{name}\n+++ b/{name}\n"
            parts.append(
                f"{header}@@ -{at // 2 + 1},6 +{at + 1},56 @@\n" + "\n".join(marked) + "\n"
            )
            if (size := size - len(parts[-1])) < 0:
                return "".join(parts)
    raise RuntimeError("The standard library is too small for this diff.")
