"""Checks a call's arguments against its tool's schema."""

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry

from sonia_tui.tools.calling.coercion import Coercion
from sonia_tui.tools.contract import Arguments, ToolSpec

PROBLEM_CHARACTERS = 300


def checked(arguments: Arguments, spec: ToolSpec) -> tuple[Arguments, str | None]:
    """The arguments to use, and what is wrong with them, in words for the model."""
    # With an empty registry, a server's schema cannot make us fetch a `$ref`.
    kind = validator_for(spec.parameters, Draft202012Validator)
    validator = kind(spec.parameters, registry=Registry())
    # Models write null for an argument that they mean to leave out.
    errors = validator.iter_errors(dict(arguments))
    unset = {error.path[0] for error in errors if error.instance is None and len(error.path) == 1}
    given = {name: value for name, value in arguments.items() if name not in unset}
    coercion = Coercion(
        spec.parameters, lambda value, schema: validator.evolve(schema=schema).is_valid(value)
    )
    given = coercion.of(given, spec.parameters)
    if not (error := best_match(validator.iter_errors(given))):
        return given, None
    place = ".".join(map(str, error.absolute_path))
    problem = error.message[-PROBLEM_CHARACTERS:]  # it starts with the value, however long
    return given, f"{place}: {problem}" if place else problem
