"""The `footnoter` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from footnoter.core.errors import FootnoterError

app = typer.Typer(
    help="Answers questions from your documents, and shows where every statement came from.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Provider = Annotated[
    str | None, typer.Option(help="auto, local, ollama, openai, anthropic, compatible or extractive.")
]
Model = Annotated[str | None, typer.Option(help="One of the provider's models.")]
Trace = Annotated[bool, typer.Option("--trace", help="Show each step on standard error.")]
Json = Annotated[bool, typer.Option("--json", help="Print the Result as JSON.")]


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="A loopback address.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve the API and the web app."""
    from footnoter.cli.serve import run_server

    run_server(host, port)


@app.command()
def ask(
    question: str,
    files: Annotated[list[Path] | None, typer.Argument(help="Added to the library, and ticked.")] = None,
    provider: Provider = None,
    model: Model = None,
    trace: Trace = False,
    json: Json = False,
) -> None:
    """Give one cited answer, from the files or else from the whole library."""
    from footnoter.cli.ask import ask_once

    ask_once(question, files or [], provider, model, trace, json)


@app.command()
def doctor() -> None:
    """Check the models, agents and storage, and say how to fix each."""
    from footnoter.cli.doctor import examine

    raise typer.Exit(0 if examine() else 1)


def main() -> None:
    try:
        app()
    except FootnoterError as error:
        print(f"footnoter: {error.detail} ({error.code})", file=sys.stderr)
        sys.exit(1)


if __name__ == "__main__":
    main()
