"""Upload, list, read, search and delete documents."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import FileResponse

from footnoter.core.documents import Document
from footnoter.core.schema import Schema
from footnoter.library.formats.media_types import HTML, TEXT
from footnoter.server.access import DirectAccess, DocumentPage, Hits, Search
from footnoter.server.dependencies import App, Owner, PageSize

router = APIRouter(prefix="/api", tags=["documents"])
# Apart, because its size limit comes from the settings.
upload_router = APIRouter(prefix="/api", tags=["documents"])


class PageText(Schema):
    page: int
    text: str


@upload_router.post("/upload")
async def upload(
    app: App,
    owner: Owner,
    file: UploadFile,
    password: Annotated[str | None, Form()] = None,
    wait: Literal["searchable", "ready", "none"] = "searchable",
) -> Document:
    """Returns once the document has reached the state named by `wait`."""
    return await app.library.add(owner, file.filename or "", file.file, password or None, wait)


@router.get("/documents")
async def list_documents(
    app: App, owner: Owner, limit: PageSize = 100, cursor: str | None = None
) -> DocumentPage:
    return await DirectAccess(app, owner).documents(limit, cursor)


@router.get("/documents/{id}")
async def get_document(app: App, owner: Owner, id: str) -> Document:
    return await app.library.resolve(owner, id)


@router.delete("/documents/{id}")
async def delete_document(app: App, owner: Owner, id: str) -> Document:
    """Removes the file, its text, its index and the quotes stored with runs. Returns what was deleted."""
    document = await app.library.resolve(owner, id)
    await app.runs.cancel_readers(owner, document.id)
    await app.library.delete(owner, document.id)
    await app.runs.forget_late_readers(owner, document.id)
    return document


@router.get("/documents/{id}/file", response_class=FileResponse)
async def get_file(app: App, owner: Owner, id: str, decrypted: bool = False) -> FileResponse:
    """The original bytes. With `decrypted`, the working copy of a file that had a password."""
    document = await app.library.resolve(owner, id)
    path = await (app.library.viewable if decrypted else app.library.original)(owner, document.id)
    # Always a download, and a web page is not even labelled as one, so that its scripts can't run as ours.
    served_as = TEXT if document.media_type == HTML else document.media_type
    # As a header, or a text in any encoding would be declared to be UTF-8.
    headers = {"Content-Type": served_as}
    # The default comes from the file's date, which differs between servers' copies of it.
    headers["ETag"] = f'"{document.id}-{path.name}"'
    return FileResponse(path, filename=document.filename, headers=headers)


@router.get("/documents/{id}/pages/{n}")
async def get_page(app: App, owner: Owner, id: str, n: int) -> PageText:
    document = await app.library.resolve(owner, id)
    return PageText(page=n, text=await app.library.page_text(owner, document.id, n))


@router.post("/search")
async def search(app: App, owner: Owner, body: Search) -> Hits:
    return await DirectAccess(app, owner).search(body)
