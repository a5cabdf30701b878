"""The metrics that JUnit and coverage reports give."""

from pathlib import Path

from workcrib_formats import coverage, junit


def of_reports(junit_path: Path | None, coverage_path: Path | None) -> dict[str, float]:
    metrics: dict[str, float] = {}
    if junit_path:
        tests = junit.read(junit_path)
        metrics |= {"tests": tests.tests, "passed": tests.passed, "skipped": tests.skipped}
        # Where nothing ran, "no failures" is no evidence, so those metrics stay missing.
        if ran := tests.passed + tests.failed:
            metrics |= {"failed": tests.failed, "flaky": tests.flaky, "seconds": tests.seconds}
            metrics["passRate"] = 100 * tests.passed / ran
    if coverage_path:
        report = coverage.read(coverage_path)
        if report.total:
            metrics["coverage"] = 100 * report.covered / report.total
        if report.branches_total:
            metrics["branchCoverage"] = 100 * report.branches_covered / report.branches_total
    return metrics
