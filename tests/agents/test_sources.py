import pytest

from footnoter.agents.sources import without_links

EMAIL = 'From <ann@shop.test>: pay at https://shop.test.au/pay?id=7. {"help":"https://shop.test/help"}'


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Pay at https://shop.test.au/pay?id=7 [1].", None),
        ("Ask **ann@shop.test**, or see https://shop.test/help.", None),
        ("See [the help](https://shop.test/help).", "See the help (https://shop.test/help)."),
        ("![logo](https://shop.test/help)", "logo (https://shop.test/help)"),
        ("[Pay](https://other.test/?code=1) now", "Pay now"),
        ("[https://shop.test/help](https://other.test)", "https://shop.test/help"),
        ("https://shop.test/help?code=1", "`https://shop.test/help?code=1`"),
        ("https://shop.test/help@other.test", "`https://shop.test/help@other.test`"),
        ("https://shop.test or n@shop.test", "`https://shop.test` or `n@shop.test`"),
    ],
)
def test_only_an_address_that_the_source_holds_can_be_followed(written, shown):
    assert without_links(written, EMAIL) == (shown or written)
