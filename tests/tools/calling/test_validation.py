import pytest

from sonia_tui.tools.calling.validation import checked
from sonia_tui.tools.contract import ToolSpec

INTEGER, NUMBER, STRING, BOOLEAN = ({"type": t} for t in ("integer", "number", "string", "boolean"))
POINT = {"type": "object", "properties": {"x": INTEGER}}


def list_of(items):
    return {"type": "array", "items": items}


def check(schema, value):
    root = {"type": "object", "properties": {"a": schema}, "$defs": {"point": POINT}}
    arguments, problem = checked({"a": value}, ToolSpec("tool", "", root))
    return repr(arguments["a"]), problem


@pytest.mark.parametrize(
    ("schema", "given", "taken"),
    [
        (INTEGER, "300", 300),
        (INTEGER, " 300.0", 300),
        (INTEGER, "12345678901234567891", 12345678901234567891),
        (NUMBER, "-1.5", -1.5),
        (BOOLEAN, "False", False),
        (STRING, 42, "42"),
        (list_of(STRING), '["a", 2]', ["a", "2"]),
        (list_of(STRING), "['a', 'b']", ["a", "b"]),
        (list_of(STRING), "milk", ["milk"]),
        (list_of(INTEGER), "3", [3]),
        (POINT, '{"x": "1"}', {"x": 1}),
        (list_of({"$ref": "#/$defs/point"}), {"x": "1"}, [{"x": 1}]),
        ({"anyOf": [{"$ref": "#/$defs/point"}, {"type": "null"}]}, '{"x": "1"}', {"x": 1}),
        ({"anyOf": [list_of(INTEGER), INTEGER]}, "3", 3),
        ({"type": ["integer", "null"]}, "3", 3),
        ({"enum": ["high", "low"]}, "HIGH", "high"),
        ({"type": ["integer", "string"]}, "007", "007"),
        (STRING, "true", "true"),
    ],
)
def test_a_plain_meaning_is_taken(schema, given, taken):
    assert check(schema, given) == (repr(taken), None)


@pytest.mark.parametrize(
    ("schema", "given"),
    [
        *((NUMBER, text) for text in ("NaN", "inf", "1e999", "1_0", "1,5", "", "5 minutes")),
        (INTEGER, "1.5"),
        (INTEGER, True),
        (BOOLEAN, "maybe"),
        (STRING, float("nan")),
        (list_of(NUMBER), "[NaN]"),
        (list_of(STRING), '["a", '),
        ({"enum": ["ab", "AB"]}, "Ab"),
    ],
)
def test_a_doubtful_value_is_refused(schema, given):
    kept, problem = check(schema, given)
    assert kept == repr(given) and problem


def test_a_number_out_of_range_is_told_its_limit():
    assert "maximum" in check(INTEGER | {"maximum": 5}, "9")[1]
