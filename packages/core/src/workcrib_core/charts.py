"""One look for every chart. Draw in a worker: matplotlib is slow to import and not thread-safe."""

import io
from datetime import date

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.dates import AutoDateLocator, DateFormatter, date2num
from matplotlib.figure import Figure

INK, MUTED, FAINT = "#1f2933", "#7b8794", "#eef1f4"
BLUE, ORANGE, RED = "#2563eb", "#d97706", "#dc2626"

_FIRST_DAY = float(date2num(date.min))  # type: ignore[no-untyped-call]


def start(title: str, subtitle: str, unit: str) -> Axes:
    figure = Figure(figsize=(9, 4.8), dpi=100)
    axes = figure.add_axes((0.09, 0.16, 0.88, 0.66))
    # Titles hold users' words, in which a dollar sign is not mathematics.
    figure.text(0.09, 0.93, title, size=14, weight="bold", color=INK, parse_math=False)
    figure.text(0.09, 0.875, subtitle, size=10, color=MUTED, parse_math=False)
    axes.set_ylabel(unit, color=MUTED, parse_math=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(MUTED)
    axes.tick_params(colors=MUTED, length=0, labelsize=9, pad=6)
    axes.grid(axis="y", color="#dde2e7", linewidth=0.7)
    axes.set_axisbelow(True)
    return axes


def position(day: date) -> float:
    """Where a day lies on an axis that `label_days` labels."""
    return _FIRST_DAY + day.toordinal() - 1


def label_days(axes: Axes) -> None:
    axes.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=12))  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_formatter(DateFormatter("%d %b"))  # type: ignore[no-untyped-call]


def png(axes: Axes) -> bytes:
    figure = axes.get_figure(root=True)
    assert figure
    figure.legend(loc="lower center", ncols=5, frameon=False, fontsize=9, labelcolor=INK)
    image = io.BytesIO()
    FigureCanvasAgg(figure).print_png(image)  # type: ignore[no-untyped-call]
    return image.getvalue()
