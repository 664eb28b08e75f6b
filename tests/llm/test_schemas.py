import copy
import json

import jsonschema
from hypothesis import given
from hypothesis import strategies as st

from footnoter.llm import schemas

STEP = {
    "type": "object",
    "properties": {"kind": {"const": "ask"}, "maxLength": {"type": "string", "maxLength": 5000}},
    "required": ["kind"],
}
PLAN = {
    "type": "object",
    "properties": {"z": {"type": "array", "items": {"anyOf": [STEP]}, "maxItems": 2}, "a": {"enum": [1, 2]}},
    "required": ["z"],
}


def test_openai_gets_every_property_required_and_in_order():
    before = copy.deepcopy(PLAN)
    strict = schemas.for_openai(PLAN)
    assert (strict["required"], strict["additionalProperties"]) == (["z", "a"], False)
    reply = {"z": [{"kind": "ask", "maxLength": None}], "a": None}
    jsonschema.validate(reply, strict)
    assert json.loads(schemas.restore(json.dumps(reply), PLAN)) == {"z": [{"kind": "ask"}]}
    assert before == PLAN


def test_anthropic_gets_bounds_in_words():
    steps = schemas.for_anthropic(PLAN)["properties"]["z"]
    assert (steps.get("maxItems"), steps["description"]) == (None, "(maxItems: 2)")
    assert steps["items"]["anyOf"][0]["properties"]["kind"] == {"enum": ["ask"], "type": "string"}


def test_a_grammar_loses_only_huge_bounds():
    steps = schemas.for_grammar(PLAN)["properties"]["z"]
    assert steps["maxItems"] == 2
    assert steps["items"]["anyOf"][0]["properties"]["maxLength"] == {"type": "string"}


@given(st.text())
def test_restoring_leaves_other_text_alone(text):
    assert schemas.restore("{" + text.replace("}", ""), PLAN) == "{" + text.replace("}", "")
