from gate.report.history import Trend
from tests.support.reports import point


def test_a_rise_fills_the_height_and_noise_stays_flat():
    trend = Trend([point(0.2, {"mrr": 0.800}), point(0.9, {"mrr": 0.805})])
    overall, mrr = trend.series
    assert (trend.sparkline(overall), overall.ends) == ("▁█", ("0.20", "0.90"))
    assert trend.sparkline(mrr) == "▄▅"


def test_the_line_breaks_at_a_new_judge_and_where_overall_averages_other_metrics():
    trend = Trend([point(0.5), point(0.5, {"mrr": 0.1}), point(0.5, {"mrr": 0.9}, judge="another")])
    assert trend.changes == ["", "metrics", "judge"]
    assert trend.sparkline(trend.series[1]) == "·┊▁┊█"


def test_a_metric_that_is_no_part_of_overall_breaks_no_line():
    assert Trend([point(0.5, {"mrr": 1}), point(0.5, {"mrr": 1, "latency_p95": 2})]).changes == ["", ""]


def test_one_point_is_no_trend():
    assert not Trend([point(0.5)])
