"""Serves the built web app and the API's documentation page."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse, Response
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

STATIC = Path(__file__).with_name("static")

# Some systems map these wrongly, and a browser refuses code that comes with the wrong type.
_CODE_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}


class _BuiltFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Names under assets/ hold a hash of their content.
        hashed = Path(path).parts[:1] == ("assets",)
        response.headers["Cache-Control"] = "max-age=31536000, immutable" if hashed else "no-cache"
        return response


def serve_web_app(app: FastAPI) -> None:
    def page(name: str) -> FileResponse:
        return FileResponse(STATIC / name, headers={"Cache-Control": "no-cache"})

    for extension, media_type in _CODE_TYPES.items():
        mimetypes.add_type(media_type, extension)
    app.add_api_route("/", lambda: page("index.html"), include_in_schema=False)
    app.add_api_route("/docs", lambda: page("docs.html"), include_in_schema=False)
    app.mount("/static", GZipMiddleware(_BuiltFiles(directory=STATIC, check_dir=False), compresslevel=5))
