import json

from hypothesis import given, seed, settings
from jsonschema import Draft202012Validator

from footnoter.tools.schemas import object_schema
from tests.tools.harness import json_values


def test_references_are_inlined_and_recursive_or_remote_ones_accept_anything():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    properties = {"$ref": {"$ref": "#/$defs/Node", "description": "Head"}, "far": {"$ref": "other.json"}}
    assert object_schema({"$defs": {"Node": node}, "properties": properties})["properties"] == {
        "$ref": {"type": "object", "properties": {"next": {}}, "description": "Head"},
        "far": {},
    }


def test_a_bad_keyword_is_dropped_alone():
    schema = {"properties": {"a": {"type": "str", "required": True, "pattern": "(", "minLength": 1}}}
    assert object_schema(schema)["properties"] == {"a": {"minLength": 1}}


def test_what_is_left_out_never_makes_a_valid_value_wrong():
    far, letters = {"$ref": "other.json"}, "^\\p{L}+$"
    properties = {
        "a": {"not": far},
        "b": {"if": {"pattern": letters}, "then": {"maxLength": 0}},
        "c": {"oneOf": [{"type": "string"} | far, {"type": "string"}]},
        "d": {"patternProperties": {letters: {}}, "additionalProperties": False},
        "e": {"not": {"const": "1"}},
    }
    validator = Draft202012Validator(object_schema({"properties": properties}))
    values = dict.fromkeys(properties, "1") | {"d": {"é": 1}}
    assert [error.json_path for error in validator.iter_errors(values)] == ["$.e"]


def test_references_that_multiply_are_bounded():
    levels = {str(n): {"anyOf": [{"$ref": f"#/$defs/{n + 1}"}] * 20} for n in range(30)}
    schema = object_schema({"$defs": levels, "properties": {"a": {"$ref": "#/$defs/0"}}})
    assert len(json.dumps(schema)) < 20_000


def test_a_schema_too_large_to_use_is_refused():
    assert object_schema({"properties": {"a": {"enum": list(range(50_000))}}}) is None


@seed(1)
@settings(max_examples=100, deadline=None, database=None)
@given(
    json_values(["type", "properties", "$ref", "#/items", "items", "allOf", "oneOf", "required", "string"])
)
def test_anything_becomes_a_valid_object_schema(written):
    schema = object_schema(written)
    Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object"
