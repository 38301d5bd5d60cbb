"""The names under which a model's fields are listed and taken, compared with Pydantic's own."""

import random

import pytest

from differential import assert_same, evaluated

pytest.importorskip("pydantic")

IMPORTS = """
from pydantic import AliasChoices, AliasGenerator, AliasPath, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel, to_pascal
"""
NAMES = 'list(Stay.model_json_schema()["properties"])'


def model(body):
    return f"{IMPORTS}class Stay(BaseModel):\n    {body}\n    check_in: str = 'today'\n"


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "model_config = ConfigDict(alias_generator=to_camel)",
        "model_config = {'alias_generator': to_pascal}",
        "model_config = ConfigDict(alias_generator=lambda name: name.replace('_', '-'))",
        "model_config = ConfigDict(alias_generator=AliasGenerator(validation_alias=to_camel))",
        "model_config = ConfigDict(alias_generator=AliasGenerator(serialization_alias=to_camel))",
        "model_config = ConfigDict(alias_generator=to_camel); room_id: str = Field(alias='room_no')",
        "room: str = Field(alias='door', validation_alias='key')",
        "room: str = Field(serialization_alias='door')",
        "room: str = Field(validation_alias=AliasChoices(AliasPath('keys', 0), 'door', 'key'))",
        "room: str = Field(validation_alias=AliasPath('keys', 0))",
        "model_config = ConfigDict(json_schema_extra={'examples': []})",
    ],
)
def test_a_schema_lists_each_field_as_pydantic_does(tmp_path, body):
    assert_same(tmp_path, model(body) + NAMES)


def test_a_model_takes_its_config_from_its_base(tmp_path):
    base = model("model_config = ConfigDict(alias_generator=to_camel)")
    assert_same(tmp_path, f"{base}class Stay(Stay):\n    check_out: str\n{NAMES}")


@pytest.mark.parametrize(
    "body",
    [
        "model_config = ConfigDict(alias_generator=vendor.spell)",
        "model_config = ConfigDict(json_schema_extra=vendor.tidy)",
        "model_config = ConfigDict(json_schema_extra={'properties': {}})",
        "def __get_pydantic_json_schema__(cls, schema, handler): ...",
    ],
)
def test_a_schema_that_code_rewrites_may_have_other_fields(tmp_path, body):
    assert evaluated(tmp_path, f"import vendor\n{model(body)}{NAMES}").holes


@pytest.mark.parametrize("given", ["checkIn", "check_in"])
def test_a_value_is_taken_under_its_alias(tmp_path, given):
    body = "model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)"
    assert_same(tmp_path, f"{model(body)}Stay(**{{'{given}': 'Monday'}}).check_in")


def test_any_name_is_respelt_as_pydantic_does(tmp_path):
    rng = random.Random(1)
    names = ["".join(rng.choices("ab_B_1", k=rng.randint(1, 7))) for _ in range(200)]
    assert_same(tmp_path, f"{IMPORTS}[to_camel(name) + ' ' + to_pascal(name) for name in {names}]")
