"""The child process that solves one problem, under limits: JSON in, JSON out."""

import json
import sys
from contextlib import suppress

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.math.wording import Problem


def _limit(cpu_seconds: int, megabytes: int) -> None:
    # Windows has neither limit, and macOS refuses the one on memory. The parent's deadline holds everywhere.
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * 2**20, megabytes * 2**20))


def main(cpu_seconds: int, megabytes: int) -> None:
    _limit(cpu_seconds, megabytes)
    from footnoter.mcp_servers.math.solving import work_out

    try:
        lead, result = work_out(Problem(**json.load(sys.stdin)))
        print(json.dumps({"lead": lead, "result": result}))
    except FootnoterError as error:
        print(json.dumps({"error": error.detail}))
    except MemoryError:
        sys.exit(1)
    except Exception as error:
        print(json.dumps({"error": f"SymPy could not work that out ({type(error).__name__})."}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
