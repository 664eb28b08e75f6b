"""`footnoter users`: the commands and their options. The work is in `managing`, which is slower to import."""

from typing import Annotated

import typer

app = typer.Typer(help="Manage accounts. Works beside a running server.", no_args_is_help=True)

PasswordStdin = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from standard input, instead of asking.")
]
Server = Annotated[str, typer.Argument(help="gmail, github, or a server of FOOTNOTER_MCP_CONFIG.")]


@app.command()
def add(
    username: str,
    admin: Annotated[bool, typer.Option("--admin", help="May use every tool, and see the set-up.")] = False,
    adopt: Annotated[bool, typer.Option("--adopt", help="Give it the data from single-user use.")] = False,
    password_stdin: PasswordStdin = False,
) -> None:
    """Make an account."""
    from footnoter.cli.managing import managing

    with managing() as manager:
        manager.add(username, admin, adopt, password_stdin)


@app.command("list")
def list_users() -> None:
    """Show each account, with its storage and grants."""
    from footnoter.cli.managing import managing

    with managing() as manager:
        manager.show()


@app.command()
def password(
    username: str,
    password_stdin: PasswordStdin = False,
    revoke_keys: Annotated[bool, typer.Option("--revoke-keys", help="Revoke its API keys too.")] = False,
) -> None:
    """Set a new password, and sign the user out everywhere."""
    from footnoter.cli.managing import managing

    with managing() as manager:
        manager.set_password(username, password_stdin, revoke_keys)


@app.command()
def key(username: str, name: Annotated[str, typer.Option(help="What it is for.")] = "command line") -> None:
    """Make an API key, and print it this once."""
    from footnoter.cli.managing import managing

    with managing() as manager:
        manager.make_key(username, name)


@app.command()
def remove(
    username: str, yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False
) -> None:
    """Delete an account and all of its data."""
    from footnoter.cli.managing import managing

    with managing() as manager:
        manager.remove(username, yes)


@app.command()
def grant(username: str, server: Server) -> None:
    """Let a user call a tool server that has the operator's access."""
    from footnoter.cli.managing import managing

    with managing() as manager:
        manager.grant(username, server)


@app.command()
def revoke(username: str, server: Server) -> None:
    """Take a grant back."""
    from footnoter.cli.managing import managing

    with managing() as manager:
        manager.revoke(username, server)


@app.command("adopt")
def adopt_data(username: str) -> None:
    """Give an account the data from single-user use."""
    from footnoter.cli.managing import managing

    with managing() as manager:
        manager.adopt(username)
