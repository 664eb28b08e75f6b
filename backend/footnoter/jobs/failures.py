"""Tells a job that can't be done from one that can't be done just now."""

from footnoter.store.faults import storage_fault
from footnoter.store.objects import StorageError


class JobInterruptedError(Exception):
    """The process is shutting down, or the job is no longer its to do. The job goes back to its queue."""


def is_passing(error: BaseException) -> bool:
    """Whether the fault is the storage's, such as a database that is restarting or a full disk."""
    return isinstance(error, StorageError) or storage_fault(error) is not None
