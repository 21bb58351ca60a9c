"""Draws benchmark reports side by side."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from pydantic import BaseModel, ValidationError

from sayso_core.errors import BadInput, unknown
from sayso_kinematics.document import first_mistake
from sayso_tools.bench.report import FORMAT_VERSION, Measure

MAX_REPORTS = 10
"""There are as many colours."""
BAR_INCHES, ROW_GAP_INCHES, AXES_INCHES = 0.2, 0.14, 0.6
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}


class SavedReport(BaseModel):
    format_version: int
    suite: str
    complete: bool
    measures: dict[str, Measure]


def read_report(path: Path) -> SavedReport:
    try:
        report = SavedReport.model_validate_json(path.read_bytes())
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        raise BadInput(f"{path} is not a report of `sayso bench --report` ({first_mistake(error)})") from error
    if report.format_version != FORMAT_VERSION:
        raise BadInput(f"{path} has format version {report.format_version}, and this Sayso reads {FORMAT_VERSION}")
    return report


def plot(reports: Mapping[str, SavedReport], wanted: str, picture_format: str) -> bytes:
    file = io.BytesIO()
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        draw(reports, wanted).savefig(file, format=picture_format, dpi=110)
    return file.getvalue()


def draw(reports: Mapping[str, SavedReport], wanted: str = "") -> Figure:
    """One chart for the rates and one for each unit, with a row for each measure and a bar for each report."""
    if len(reports) > MAX_REPORTS:
        raise BadInput(f"one plot takes at most {MAX_REPORTS} reports")
    charts = _by_unit(reports, wanted)
    heights = [AXES_INCHES + len(names) * (ROW_GAP_INCHES + BAR_INCHES * len(reports)) for names in charts.values()]
    figure = Figure(figsize=(10, sum(heights) + 1), layout="constrained")
    grid = figure.add_gridspec(len(charts), height_ratios=heights)
    for row, (unit, names) in enumerate(charts.items()):
        _draw_chart(figure.add_subplot(grid[row]), unit, names, list(reports.values()))
    labels = [label + " (interrupted)" * (not report.complete) for label, report in reports.items()]
    keys = [*(Patch(color=f"C{index}") for index in range(len(reports))), Line2D([], [], color="black", linestyle=":")]
    figure.legend(keys, [*labels, "target"], loc="outside lower center", ncols=4, frameon=False)
    figure.suptitle("sayso bench " + ", ".join(dict.fromkeys(report.suite for report in reports.values())))
    return figure


def _by_unit(reports: Mapping[str, SavedReport], wanted: str) -> dict[str, Sequence[str]]:
    measures = {name: measure for report in reports.values() for name, measure in report.measures.items()}
    charts = defaultdict(list)
    for name, measure in measures.items():
        if wanted in name:
            charts["% of trials, with the 95% interval" if measure.trials else measure.unit].append(name)
    if not charts:
        raise BadInput(unknown("measure with", wanted, measures) if measures else "the reports have no measures")
    return dict(charts)


def _draw_chart(axes: Axes, unit: str, names: Sequence[str], reports: Sequence[SavedReport]) -> None:
    height = 0.8 / len(reports)
    for row, name in enumerate(names):
        for index, report in enumerate(reports):
            if name in report.measures:
                _draw_bar(axes, report.measures[name], row - 0.4 + (index + 0.5) * height, height, f"C{index}")
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlabel(unit)
    axes.margins(x=0.12)
    if unit.startswith("% of trials"):
        axes.set_xticks(range(0, 101, 20))
        axes.set_xlim(0, 112)


def _draw_bar(axes: Axes, measure: Measure, y: float, height: float, color: str) -> None:
    scale, end = (100 if measure.trials else 1), measure.value
    axes.barh(y, measure.value * scale, height * 0.9, color=color)
    if measure.interval:
        end = measure.interval[1]
        axes.plot([bound * scale for bound in measure.interval], [y, y], "|-", color="black", linewidth=1)
    for target in (measure.at_least, measure.at_most):
        if target is not None:
            axes.plot([target * scale] * 2, [y - height / 2, y + height / 2], ":", color="black")
    text = f"{measure.hits}/{measure.trials}" if measure.trials else f"{measure.value:.4g}"
    axes.annotate(text, (end * scale, y), (4, 0), textcoords="offset points", va="center", fontsize=8)
