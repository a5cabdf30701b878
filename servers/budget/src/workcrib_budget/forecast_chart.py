"""The forecast as a picture."""

from datetime import timedelta

from matplotlib.dates import DateFormatter

from workcrib_budget import currencies
from workcrib_budget.forecast import Outlook
from workcrib_core import charts


def draw(project: str, outlook: Outlook) -> bytes:
    result, pace = outlook.forecast, outlook.pace
    today, total, run_out = result.as_of, float(result.total_budget), result.run_out_date

    def height(value: int) -> float:
        return float(currencies.amount(value, result.currency))

    facts = [f"{result.spent:,} of {result.total_budget:,} {result.currency} spent"]
    if result.weekly_burn_rate:
        facts.append(f"{result.weekly_burn_rate:,} a week")
    if run_out:
        facts.append(f"{'runs' if run_out > today else 'ran'} out {run_out:%d %b %Y}")
    if result.unpriced_minutes:
        facts.append(f"{result.unpriced_minutes / 60:,.1f} h unpriced")
    axes = charts.start(f"{project}: budget forecast", "   ·   ".join(facts), result.currency)

    past = [(day, height(value)) for day, value in outlook.history if day < today]
    first = (past[0][0] if past else today - timedelta(6)) - timedelta(1)
    spent, now = float(result.spent), charts.position(today)
    places = [charts.position(first), *(charts.position(day) for day, _ in past), now]
    heights = [0, *(each for _, each in past), spent]
    axes.step(places, heights, where="post", color=charts.BLUE, lw=2.2, label="Spent", zorder=4)
    axes.fill_between(places, heights, step="post", color=charts.BLUE, alpha=0.08, lw=0)
    axes.axhline(total, color=charts.RED, lw=1.4, label="Budget")

    # Far enough to show the range's end, unless that would squeeze the likely date.
    likely = (max(filter(None, [run_out, result.end_date, today])) - today).days
    latest = result.run_out_range and result.run_out_range.latest
    reach = min(max((latest - today).days if latest else 2 * likely, likely), 2 * likely)
    ahead = range(max(round(reach * 1.05), 14) + 1)
    top = max(total, spent, float(result.estimate_at_completion or 0))
    if pace and pace.total:
        low, middle, high = ([spent + height(pace.over(n, s)) for n in ahead] for s in (-1, 0, 1))
        future = [now + n for n in ahead]
        axes.plot(future, middle, "--", color=charts.BLUE, lw=1.6, label="Forecast")
        name = "Rough range" if pace.spread is None else "80% range"
        axes.fill_between(future, low, high, color=charts.BLUE, alpha=0.16, lw=0, label=name)
    if run_out:
        axes.plot(charts.position(run_out), total, "o", color=charts.RED, ms=7, zorder=5)
    if result.end_date and result.end_date > first:
        axes.axvline(charts.position(result.end_date), color=charts.MUTED, ls=":", label="End date")

    axes.set_xlim(places[0], now + ahead[-1])
    axes.set_ylim(0, top * 1.2)
    axes.yaxis.set_major_formatter(
        lambda n, _: f"{n / 10**6:,g}M" if n and top >= 10**6 else f"{n:,g}"
    )
    charts.label_days(axes)
    if now + ahead[-1] - places[0] > 300:
        axes.xaxis.set_major_formatter(DateFormatter("%b %Y"))  # type: ignore[no-untyped-call]
    return charts.png(axes)
