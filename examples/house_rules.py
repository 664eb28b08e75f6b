"""A filter. From this folder: FOOTNOTER_FILTER=house_rules:HouseRules footnoter serve"""

import re

from footnoter.core.filters import About, Blocked, Filter

CARD_NUMBER = re.compile(r"\b(?:\d{4}[ -]?){3}\d{4}\b")
EMAIL_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
CODE_NAME = re.compile(r"\bproject\s+bluebird\b", re.IGNORECASE)


class HouseRules(Filter):
    def question(self, text: str, about: About) -> str:
        if CODE_NAME.search(text):
            raise Blocked("Questions about that project go to the legal team.")
        return CARD_NUMBER.sub("(card number)", text)

    def answer(self, text: str, about: About) -> str:
        if CODE_NAME.search(text):
            raise Blocked("The answer touches a confidential project.")
        return EMAIL_ADDRESS.sub("(address removed)", text)
