"""The diff-analysis server's tools."""

from typing import Annotated

from pydantic import Field

from workcrib_core import Call
from workcrib_core.errors import UserError
from workcrib_core.fields import Code, File, Folder, Name
from workcrib_core.models import Severity
from workcrib_core.pages import Paging
from workcrib_diff_analysis import comparison, hotspots, inputs, review, server, sources
from workcrib_diff_analysis.models import Bottlenecks, Comparison, Complexity, Findings, Review

Language = Annotated[Name, "Of code: python, javascript, typescript, tsx, go or java"]


@server.reads(worker=120, more="Narrow it with paths.")
def analyze_diff(
    call: Call,
    paging: Paging,
    diff: Annotated[Code, "A unified diff"] | None = None,
    diff_path: File | None = None,
    repo_path: Annotated[Folder, "Alone: its uncommitted work"] | None = None,
    base: Annotated[Name, "Review from the merge base with this ref"] | None = None,
    head: Annotated[Name, "Up to this ref. Alone: that commit"] | None = None,
    file_path: Annotated[File, "A whole file"] | None = None,
    paths: Annotated[Name, "Only this folder or glob"] | None = None,
    min_severity: Severity = "info",
) -> Review:
    """Review a change for security flaws, bugs, secrets and leftovers. Returns findings on changed
    lines, totals, the riskiest files and what was not analysed. Use it before a commit or merge,
    with one of diff, diffPath, repoPath (best) or filePath.
    """
    change = inputs.read(call, diff, diff_path, repo_path, base, head, file_path)
    return review.of(call.programs, change.within(paths), min_severity, paging)


@server.reads(worker=60)
def check_complexity(
    call: Call,
    paging: Paging,
    code: Code | None = None,
    language: Language | None = None,
    file_path: File | None = None,
) -> Complexity:
    """Measure each function of code or a file. Returns cyclomatic complexity, nesting and length,
    most complex first. Use it to choose what to simplify or test.
    """
    return sources.complexity_of(code, language, file_path, paging)


@server.reads(worker=60)
def suggest_improvements(
    call: Call,
    paging: Paging,
    code: Code | None = None,
    language: Language | None = None,
    file_path: File | None = None,
) -> Findings:
    """Check code or a file against every rule, style and structure included. Returns findings
    with fixes, worst first. Use it to clean up or refactor.
    """
    return sources.improvements(call, code, language, file_path, paging)


@server.reads(worker=120)
def find_bottlenecks(
    call: Call,
    paging: Paging,
    code: Code | None = None,
    language: Language | None = None,
    file_path: File | None = None,
    profile_path: Annotated[File, "pstats, .cpuprofile, speedscope or folded"] | None = None,
) -> Bottlenecks:
    """Find what is slow in code, a file or a profile. Returns queries in loops, blocking calls and
    quadratic patterns, or a profile's hot functions. Use it before you optimise.
    """
    if [code, file_path, profile_path].count(None) != 2:
        raise UserError("Give exactly one of code (with language), filePath and profilePath.")
    if profile_path:
        return hotspots.of(profile_path, paging)
    return sources.bottlenecks(call, code, language, file_path, paging)


@server.reads(worker=60)
def benchmark_compare(
    call: Call,
    paging: Paging,
    baseline_path: File,
    candidate_path: File,
    threshold: Annotated[float, Field(ge=0, le=100), "Least change that counts, in %"] = 2,
) -> Comparison:
    """Compare two runs of pytest-benchmark, hyperfine or Go benchmarks. Returns each ratio of
    times (above 1 is slower), its 95% interval and a verdict. Use it to tell a change from noise.
    """
    return comparison.of(baseline_path, candidate_path, threshold / 100, paging)
