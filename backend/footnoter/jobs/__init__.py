"""Background jobs, on DBOS queues so that they outlive a crash and processes can share them."""

from footnoter.jobs.failures import JobInterruptedError
from footnoter.jobs.service import Jobs

__all__ = ["JobInterruptedError", "Jobs"]
