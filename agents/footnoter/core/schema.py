"""The base of every type that crosses the API."""

from pydantic import BaseModel, ConfigDict


class Schema(BaseModel):
    # Responses always carry their defaults, so generated clients need not treat them as optional.
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)
