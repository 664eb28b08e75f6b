"""Gets a job its document's file, however long the storage is away."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from footnoter.jobs import JobInterruptedError
from footnoter.store.files import FileStore
from footnoter.store.objects import StorageError

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 1


@contextmanager
def file_of(files: FileStore, document_id: str, abandon: threading.Event) -> Iterator[str]:
    """An outage says nothing about the document, so it must not end as that document's failure."""
    with ExitStack() as stack:
        said = False
        while True:
            try:
                path = stack.enter_context(files.using(document_id))
                break
            except (StorageError, OSError) as error:
                if not said:
                    logger.warning("Document %s is waiting for its file: %s", document_id, error)
                said = True
            if files.closed.wait(_RETRY_SECONDS) or abandon.is_set():
                raise JobInterruptedError
        yield str(path)
