from hypothesis import given
from hypothesis import strategies as st

from footnoter.agents.budget import reading_budget, writing_budget
from footnoter.core.model import ModelProfile

SPEEDS = st.none() | st.floats(0.1, 1e6)


@given(st.integers(1024, 10**6), st.sampled_from([None, 1.7, 70]), SPEEDS, SPEEDS, st.integers(0, 400))
def test_reading_and_writing_fit_the_context(context, size, reading, writing, used):
    profile = ModelProfile(context, False, size, reading, writing)
    assert 0 < used + reading_budget(profile, used) + writing_budget(profile) < context


def test_the_budget_follows_context_and_measured_speed():
    assert reading_budget(ModelProfile(2048)) < reading_budget(ModelProfile(8192))
    slow, fast = (reading_budget(ModelProfile(8192, reading_speed=speed)) for speed in (40, 4000))
    assert 0 < slow < fast
