import json

from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.replies import read_object


@given(st.text('{}[]",:\\ ud8aNInfty1e9') | st.sampled_from(['{"a": "\\ud800"}', '{"a": NaN}', "[" * 9_999]))
def test_any_reply_gives_an_object_that_can_be_stored(reply):
    found = read_object(reply)
    assert isinstance(found, dict) and json.dumps(found, ensure_ascii=False, allow_nan=False).encode()


def test_a_fenced_or_cut_reply_is_repaired():
    assert read_object('```json\n{"a": 1,}\n```') == read_object('{"a": 1') == {"a": 1}
