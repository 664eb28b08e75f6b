"""People with accounts on a running app."""

from contextlib import closing

from typer.testing import CliRunner

from footnoter.accounts import users
from footnoter.accounts.credentials import hash_password
from footnoter.cli.main import app
from footnoter.settings import load_settings
from footnoter.wiring import open_database
from tests.support.app import Api, ok

PASSWORD = "correct horse battery"


def add_user(username, admin=False):
    """Straight into the database. Returns the owner id."""
    with closing(open_database(load_settings())) as database, database.writing() as db:
        return users.add(db, username, hash_password(PASSWORD), admin).owner


def manage(*arguments, input=f"{PASSWORD}\n"):
    """What `footnoter users` prints. It runs in this process, on a connection of its own."""
    done = CliRunner().invoke(app, ["users", *arguments], input=input, catch_exceptions=False)
    return done.output


def bearing(api, credential):
    """A client that sends no cookie. It keeps no connection either, so it needs no closing."""
    client = Api(api.base_url)
    client.headers.update({"Authorization": f"Bearer {credential}", "Connection": "close"})
    return client


def login(api, username, password=PASSWORD, **options):
    response = api.post("/login", json={"username": username, "password": password}, **options)
    api.cookies.clear()
    return response


def signed_in(api, username, password=PASSWORD):
    return bearing(api, ok(login(api, username, password))["access_token"])


def new_user(api, username, admin=False):
    add_user(username, admin)
    return signed_in(api, username)
