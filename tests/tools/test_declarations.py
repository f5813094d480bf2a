"""Every tool, a new one included, is declared in a way that the runner can call."""

import inspect
import json

import pytest
from jsonschema import Draft202012Validator

from ctxls.base.tokens.counter import Vocabulary
from ctxls.tools.calling.registry import TOOLS
from ctxls.tools.calling.runner import services_of


def test_the_tools_cost_at_most_a_thousand_tokens():
    sent = [
        {"name": name, "description": each.description, "input_schema": each.schema} for name, each in TOOLS.items()
    ]
    assert Vocabulary().counter().count(json.dumps(sent, separators=(",", ":"))) <= 1_000


@pytest.mark.parametrize("name", TOOLS)
def test_its_schema_is_valid(name):
    Draft202012Validator.check_schema(TOOLS[name].schema)


@pytest.mark.parametrize("name", TOOLS)
def test_its_handler_gets_the_types_that_it_declares(name, project):
    """mypy cannot check this, as the workspace's stores and services are passed by name."""
    parameters = inspect.signature(TOOLS[name].handler).parameters
    for service in services_of(TOOLS[name]):
        declared, value = parameters[service].annotation, getattr(project.workspace, service)
        if isinstance(declared, str):
            assert type(value).__name__ == declared
        else:
            assert isinstance(value, getattr(declared, "__origin__", declared))
