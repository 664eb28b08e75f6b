"""The `footnoter` command."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from footnoter.cli import users
from footnoter.core.errors import FootnoterError

app = typer.Typer(
    help="Answers questions from your documents, and shows where every statement came from.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(users.app, name="users")

Provider = Annotated[
    str | None, typer.Option(help="auto, local, ollama, openai, anthropic, compatible or extractive.")
]
Model = Annotated[str | None, typer.Option(help="One of the provider's models.")]
Trace = Annotated[bool, typer.Option("--trace", help="Show each step on standard error.")]
Json = Annotated[bool, typer.Option("--json", help="Print the Result as JSON.")]


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Beyond loopback, it needs FOOTNOTER_AUTH=accounts.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve the API and the web app."""
    from footnoter.cli.serve import run_server

    run_server(host, port)


@app.command()
def worker(
    host: Annotated[
        str, typer.Option(help="Beyond loopback, it needs FOOTNOTER_AUTH=accounts.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="For the probes and /metrics. None is opened if unset."),
    ] = None,
) -> None:
    """Read, OCR and embed documents for the servers that share a Postgres database."""
    from footnoter.cli.worker import run_worker

    run_worker(host, port)


@app.command()
def ask(
    question: str,
    files: Annotated[list[Path] | None, typer.Argument(help="Added to the library, and ticked.")] = None,
    provider: Provider = None,
    model: Model = None,
    trace: Trace = False,
    json: Json = False,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Read every word, however long it takes.")
    ] = False,
) -> None:
    """Give one cited answer, from the files or else from the whole library."""
    from footnoter.cli.ask import ask_once

    ask_once(question, files or [], provider, model, trace, json, thorough)


@app.command()
def run(
    task: str,
    trace: Trace = False,
    max_steps: Annotated[int, typer.Option(help="The most tool calls to make.")] = 10,
    mcp: Annotated[
        bool, typer.Option("--mcp", help="Reach the same tools through stdio MCP servers.")
    ] = False,
    strategy: Annotated[str, typer.Option(help="auto, skill, react or rewoo.")] = "auto",
    refine: Annotated[bool, typer.Option("--refine", help="Polish the answer in one more call.")] = False,
    provider: Provider = None,
    model: Model = None,
    log: Annotated[
        Path | None, typer.Option(help="Append the run's events to this file, as JSON lines.")
    ] = None,
    json: Json = False,
) -> None:
    """Do a task with tools, in the current folder."""
    from footnoter.cli.ask import make_request, report
    from footnoter.cli.display import Display
    from footnoter.cli.run import run_task

    request = make_request(
        query=task, max_steps=max_steps, strategy=strategy, refine=refine, provider=provider, model=model
    )
    display = Display(trace)
    report(run_task(request, mcp, log, display), display, json)


@app.command()
def chat(provider: Provider = None, model: Model = None, trace: Trace = False) -> None:
    """Hold a conversation in the terminal."""
    from footnoter.cli.chat import converse

    converse(provider, model, trace)


@app.command()
def mcp() -> None:
    """Offer the library to an MCP client, on standard input and output."""
    from footnoter.cli.mcp import serve_on_stdio

    serve_on_stdio()


@app.command()
def tool_server(
    name: Annotated[str, typer.Argument(help="travel, party, workspace, or a standard server.")],
    transport: Literal["stdio", "http", "sse"] = "http",
    port: Annotated[
        int | None, typer.Option(help="8001 for travel, 8002 for party, 8003 for workspace, then the rest.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option(help="The workspace's folder; the current one if unset.")
    ] = None,
    protect: Annotated[
        list[Path] | None, typer.Option(help="A file or folder in the workspace that tools may not write.")
    ] = None,
    host: Annotated[str, typer.Option(help="Beyond loopback, it needs FOOTNOTER_TOOL_SECRET.")] = "127.0.0.1",
) -> None:
    """Serve a bundled MCP server on its own."""
    from footnoter.cli.tool_server import run_tool_server

    run_tool_server(name, transport, port, folder, protect or [], host)


@app.command()
def backup(file: Path) -> None:
    """Write the whole library to one file. Works beside a running server."""
    from footnoter.cli.backup import write_backup

    write_backup(file)


@app.command()
def restore(file: Path) -> None:
    """Fill an empty library from a backup, on either database."""
    from footnoter.cli.backup import restore_backup

    restore_backup(file)


@app.command()
def doctor() -> None:
    """Check the models, agents, tool servers and storage, and say how to fix each."""
    from footnoter.cli.doctor import examine

    raise typer.Exit(0 if examine() else 1)


def main() -> None:
    try:
        app()
    except FootnoterError as error:
        from footnoter.telemetry.logs import redact

        print(f"footnoter: {redact(error.detail)} ({error.code})", file=sys.stderr)
        sys.exit(1)


if __name__ == "__main__":
    main()
