import pytest
from matplotlib.figure import Figure

from structured_rl.display.axes import label_log_scale


@pytest.mark.parametrize("values", [(3, 37), (21, 22), (0.3, 0.7), (1, 10**6)])
def test_a_logarithmic_axis_has_two_labels_to_read_it_by(values):
    axes = Figure().subplots()
    axes.semilogy(values)
    label_log_scale(axes)
    low, high = axes.get_ylim()
    assert sum(low <= tick <= high for tick in axes.get_yticks()) >= 2
