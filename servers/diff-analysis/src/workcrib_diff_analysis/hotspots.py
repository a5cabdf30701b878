"""The hot functions of a profile."""

from pathlib import Path

from workcrib_core.errors import counted, shortened
from workcrib_core.models import Finding, Severity
from workcrib_core.pages import Paging
from workcrib_core.secrets import redact
from workcrib_diff_analysis import profiles
from workcrib_diff_analysis.models import Bottlenecks, Hot, Profiled
from workcrib_diff_analysis.profiles import Frame

_LEAST_SHARE = 0.05
_NO_WORK = {"(idle)", "(program)"}
_FIXES = {
    "(garbage collector)": "Allocate less in the other hot functions, or reuse buffers.",
    "<built-in method time.sleep>": "This is waiting: shorten it, or do other work meanwhile.",
}


def of(path: Path, paging: Paging) -> Bottlenecks:
    profile = profiles.read(path)
    whole = sum(profile.own.values())
    ranked = sorted(filter(profile.own.get, profile.own), key=lambda frame: -profile.own[frame])

    def hot(frame: Frame) -> Hot:
        return Hot(
            name=shortened(redact(frame.name), 120),
            file=frame.file and redact(frame.file)[-120:],
            line=frame.line,
            self_share=round(profile.own[frame] / whole, 4),
            total_share=round(min(1, profile.total[frame] / whole), 4),
            self_=round(profile.own[frame], 6),
            calls=profile.calls.get(frame),
        )

    findings = [
        _finding(hot(frame))
        for frame in ranked
        if profile.own[frame] >= whole * _LEAST_SHARE and frame.name not in _NO_WORK
    ]
    notes = []
    if len(ranked) > paging.limit:
        notes.append(f"hot shows {paging.limit} of {len(ranked):,} functions. limit sets how many.")
    if profile.unread_lines:
        notes.append(f"Passed over {counted(profile.unread_lines, 'line')} without a stack.")
    return Bottlenecks(
        items=paging.of(findings),
        total=len(findings),
        hot=[hot(frame) for frame in ranked[: paging.limit]],
        profile=Profiled(
            format=profile.format,
            unit=shortened(profile.unit),
            total=round(whole, 6),
            functions=len(profile.total),
        ),
        notes=notes or None,
    )


def _finding(hot: Hot) -> Finding:
    share = hot.self_share
    severity: Severity = "high" if share >= 0.3 else "medium" if share >= 0.1 else "low"
    calls = f", in {counted(hot.calls, 'call')}" if hot.calls else ""
    return Finding(
        rule="hot-function",
        severity=severity,
        file=hot.file,
        line=hot.line or 0,
        message=f"{hot.name} itself takes {share:.1%} of the profile{calls}.",
        fix=_FIXES.get(hot.name, "Call it less often, cache its result, or make it cheaper."),
    )
