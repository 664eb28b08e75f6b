import json

from footnoter.tools.outputs import MAX_DATA_CHARS, tool_output


def test_embedded_text_is_kept_and_bytes_are_named():
    content = [
        {"type": "resource", "resource": {"uri": "a://1", "text": "words"}},
        {"type": "resource", "resource": {"uri": "a://2", "blob": "AAAA"}},
    ]
    assert tool_output({"content": content}).text == "words\n[resource: a://2]"


def test_data_alone_becomes_the_text():
    assert tool_output({"content": [], "structuredContent": {"n": "é"}}).text == '{"n": "é"}'


def test_huge_data_keeps_its_shape_and_says_it_was_cut():
    data = tool_output({"structuredContent": {"rows": [{"id": n} for n in range(50_000)]}}).data
    assert data["rows"][0] == {"id": 0} and "_truncated" in data
    assert len(json.dumps(data)) <= MAX_DATA_CHARS
