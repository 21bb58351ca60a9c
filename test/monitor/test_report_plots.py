import pytest

from sayso_tools.bench.report import Report
from sayso_tools.cli import main
from sayso_tools.monitor.plots import draw, read_report


@pytest.fixture
def reports(tmp_path):
    for name, hits in (("direct", 3), ("request", 9)):
        report = Report("language", path=tmp_path / f"{name}.json")
        for trial in range(10):
            report.count("right, at $5 or $\\x", trial < hits, at_least=0.8)
        report.figure("latency", hits / 10, "s", at_most=1.0)
        report.complete = name == "request"
        report.save()
    return [str(tmp_path / "direct.json"), str(tmp_path / "request.json")]


def test_each_report_has_a_bar_for_each_measure(reports, tmp_path):
    rates, figures = draw({name: read_report(tmp_path / f"{name}.json") for name in ("direct", "request")}).axes
    assert [bar.get_width() for bar in rates.patches] == pytest.approx([30, 90])
    assert [bar.get_width() for bar in figures.patches] == pytest.approx([0.3, 0.9])
    assert list(rates.lines[0].get_xdata()) == pytest.approx([10.8, 60.3], abs=0.1)


def test_the_plot_names_its_reports_and_marks_an_interrupted_one(reports, tmp_path):
    assert main(["plot", *reports, "-o", str(tmp_path / "plot.svg")]) == 0
    drawing = (tmp_path / "plot.svg").read_text()
    assert all(text in drawing for text in ("direct (interrupted)", ">request<", "9/10", "at $5 or $"))


@pytest.mark.parametrize(
    "words", [[__file__], ["absent.json"], ["--labels", "one"], ["--measure", "x y"], ["-o", "a.b"]]
)
def test_a_wrong_call_writes_nothing(reports, tmp_path, words):
    assert main(["plot", "-o", str(tmp_path / "plot.png"), *reports, *words]) == 2
    assert not (tmp_path / "plot.png").exists()
