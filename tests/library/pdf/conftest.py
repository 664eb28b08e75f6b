import pytest

from tests.support.sheets import Sheet


@pytest.fixture
def sheet(tmp_path):
    return Sheet(tmp_path / "sheet.pdf")
