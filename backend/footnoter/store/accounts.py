"""Accounts, and what proves or permits them: sign-ins, API keys and grants."""

import time
from dataclasses import asdict, dataclass, field

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.store.database import NOBODY, insert_or, metadata

accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("owner", sa.String, primary_key=True),
    sa.Column("username", sa.String, nullable=False),
    sa.Column("password_hash", sa.String, nullable=False),
    sa.Column("admin", sa.Boolean, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Index("accounts_by_username", "username", unique=True),
)
sign_ins = sa.Table(
    "sign_ins",
    metadata,
    sa.Column("digest", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("expires_at", sa.Double, nullable=False),
    sa.Index("sign_ins_by_expiry", "expires_at"),
)
api_keys = sa.Table(
    "api_keys",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("prefix", sa.String, nullable=False),
    sa.Column("digest", sa.String, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("last_used_at", sa.Double),
    sa.Index("api_keys_by_digest", "digest", unique=True),
    sa.Index("api_keys_by_owner", "owner", "created_at"),
)
grants = sa.Table(
    "grants",
    metadata,
    sa.Column("owner", sa.String, primary_key=True),
    sa.Column("server", sa.String, primary_key=True),
)
# Owners whose account is gone, and whose data is still to be erased.
removals = sa.Table("removals", metadata, sa.Column("owner", sa.String, primary_key=True))
secrets = sa.Table(
    "secrets",
    metadata,
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("value", sa.String, nullable=False),
)


@dataclass(frozen=True)
class Account:
    owner: str
    username: str
    password_hash: str = field(repr=False)
    admin: bool
    created_at: float = field(default_factory=time.time)


_BY_OWNER = accounts.select().where(accounts.c.owner == sa.bindparam("owner"))
_SIGNED_IN = (
    accounts.select()
    .join(sign_ins, sign_ins.c.owner == accounts.c.owner)
    .where(sign_ins.c.digest == sa.bindparam("digest"))
)
_KEY_HOLDER = (
    sa.select(accounts, api_keys.c.last_used_at)
    .join(api_keys, api_keys.c.owner == accounts.c.owner)
    .where(api_keys.c.digest == sa.bindparam("digest"))
)


def _one(db: Connection, query: sa.Executable, **values: str) -> Account | None:
    row = db.execute(query, values).first()
    return Account(*row) if row else None


def named(db: Connection, username: str) -> Account | None:
    return _one(db, accounts.select().filter_by(username=username))


def of_owner(db: Connection, owner: str) -> Account | None:
    return _one(db, _BY_OWNER, owner=owner)


def locked(db: Connection, owner: str) -> Account | None:
    """Other writers that ask for this account wait until the transaction ends."""
    return _one(db, _BY_OWNER.with_for_update(), owner=owner)


def everyone(db: Connection) -> list[Account]:
    return [Account(*row) for row in db.execute(accounts.select().order_by(accounts.c.username))]


def add(db: Connection, account: Account) -> bool:
    """False if the name or the owner is taken."""
    insert = insert_or(db, accounts).values(asdict(account)).on_conflict_do_nothing()
    return db.scalar(insert.returning(accounts.c.owner)) is not None


def set_password(db: Connection, owner: str, password_hash: str) -> None:
    """Ends every sign-in."""
    db.execute(accounts.update().filter_by(owner=owner).values(password_hash=password_hash))
    db.execute(sign_ins.delete().filter_by(owner=owner))


def remove(db: Connection, owner: str) -> None:
    for table in (accounts, sign_ins, api_keys, grants):
        db.execute(table.delete().filter_by(owner=owner))
    db.execute(insert_or(db, removals).values(owner=owner).on_conflict_do_nothing())


def removed_owners(db: Connection) -> list[str]:
    return list(db.scalars(sa.select(removals.c.owner)))


def add_sign_in(db: Connection, owner: str, digest: str, expires_at: float) -> None:
    db.execute(sign_ins.delete().where(sign_ins.c.expires_at < time.time()))
    db.execute(sign_ins.insert().values(digest=digest, owner=owner, expires_at=expires_at))


def end_sign_in(db: Connection, digest: str) -> None:
    db.execute(sign_ins.delete().filter_by(digest=digest))


def signed_in(db: Connection, digest: str) -> Account | None:
    return _one(db, _SIGNED_IN, digest=digest)


def key_holder(db: Connection, digest: str) -> tuple[Account, float | None] | None:
    """With the time of the key's last use."""
    row = db.execute(_KEY_HOLDER, {"digest": digest}).first()
    return (Account(*row[:-1]), row.last_used_at) if row else None


def note_key_use(db: Connection, digest: str) -> None:
    db.execute(api_keys.update().filter_by(digest=digest).values(last_used_at=time.time()))


def granted(db: Connection, owner: str) -> set[str]:
    return set(db.scalars(sa.select(grants.c.server).filter_by(owner=owner)))


def grant(db: Connection, owner: str, server: str) -> None:
    db.execute(insert_or(db, grants).values(owner=owner, server=server).on_conflict_do_nothing())


def revoke(db: Connection, owner: str, server: str) -> bool:
    return db.execute(grants.delete().filter_by(owner=owner, server=server)).rowcount > 0


def keep_secret(db: Connection, name: str, proposed: str) -> str:
    """The first value proposed, by any process."""
    db.execute(
        insert_or(db, secrets).values(name=name, owner=NOBODY, value=proposed).on_conflict_do_nothing()
    )
    return str(db.scalar(sa.select(secrets.c.value).filter_by(name=name)))
