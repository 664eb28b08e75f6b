"""Prints the API's OpenAPI description, from which `npm run types` makes the app's types."""

import json

from footnoter.server.app import create_app

print(json.dumps(create_app().openapi()))
