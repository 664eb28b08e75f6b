"""Backups of the library that the environment names, made and restored in this process."""

from footnoter.backup import archive
from footnoter.backup.restoring import restore
from footnoter.backup.saving import back_up
from footnoter.settings import load_settings


def back_up_to(path):
    back_up(load_settings(), path)
    return path


def restore_from(path):
    return restore(load_settings(), path)


def tables_of(path):
    with archive.reading(path) as reader:
        return {
            name: [dict(zip(columns, row, strict=True)) for row in reader.rows(name)]
            for name, columns in reader.manifest.tables.items()
        }
