"""What the wording of a message gives away, before any model has read it."""

import re

from footnoter.core.words import subject_terms, words

_PLEASANTRY = (
    r"(?:hi+|hello+|hey+|hiya|howdy|yo|greetings|ciao|hola|bonjour|hallo|good (?:morning|afternoon|evening|day|night)"
    r"|thanks?(?: you)?(?: (?:so|very) much| a lot)?(?: for (?:the|your) help)?|thx|ty|cheers|bye|goodbye"
    r"|see you(?: later)?|ok(?:ay)?|great|cool|nice|perfect|awesome|got it|that s (?:all|it|great|helpful)"
    r"|how are (?:you|u)(?: doing)?(?: today)?|how s it going|what s up|who are you|what can you do"
    r"|nice to meet you|there|again|footnoter)"
)
_SMALL_TALK = re.compile(rf"{_PLEASANTRY}(?: {_PLEASANTRY}){{0,5}}")
_FILE_NOUN = (
    r"(?:docs?|documents?|files?|pdfs?|papers?|reports?|specs?|specifications?|manuals?|filings?|contracts?"
    r"|invoices?|datasheets?|uploads?|attachments?|notes|lease|handbook|slides|spreadsheet|10 ?[kq])"
)
_POINTS_AT_DOCUMENTS = re.compile(
    rf"\b(?:my|our|the|this|these|that|those|uploaded|attached|both|which) (?:\w+ ){{0,3}}{_FILE_NOUN}\b"
    r"|\bi (?:just )?(?:uploaded|attached)\b"
)
_ASKS_BEYOND_DOCUMENTS = re.compile(
    r"\b(?:work|works|sell|sold|selling|use it|used|market|launch|export\w*|ship|import\w*|legal|allowed|valid)"
    r"(?: \w+){0,2} (?:in|into|to) \w+"
    r"|\b(?:compl(?:y|ies|iant)|conform\w*|adapt\w*|meets?|satisf\w+)\b"
    r"|\bchang\w+ (?:\w+ ){0,6}for\b"
    r"|\b(?:typical\w*|usual\w*|normal|industry|best practices?|in general|general knowledge|elsewhere"
    r"|competitors?|real world|laws?|regulations?)\b"
    r"|\b(?:compare\w*|comparison|versus|vs|differ\w*)\b"
)
_REFERS_BACK = re.compile(
    r"^(?:and|also|but|so|then|what about|how about|same|why\??$|more|go on|continue)\b"
    r"|\b(?:it|its|they|them|their|that|those|this|these|there|he|she|his|her|one|again|else|instead)\b"
)


def _plain(message: str) -> str:
    return " ".join(words(message))


def is_small_talk(message: str) -> bool:
    return len(message) < 120 and bool(_SMALL_TALK.fullmatch(_plain(message)))


def points_at_documents(message: str) -> bool:
    return bool(_POINTS_AT_DOCUMENTS.search(_plain(message)))


def may_need_outside_knowledge(message: str) -> bool:
    return bool(_ASKS_BEYOND_DOCUMENTS.search(_plain(message)))


def looks_like_follow_up(message: str) -> bool:
    return bool(_REFERS_BACK.search(_plain(message))) or len(subject_terms(message)) < 2
