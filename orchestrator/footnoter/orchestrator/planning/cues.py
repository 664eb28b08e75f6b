"""What the wording of a message gives away, before any model has read it."""

import re

from footnoter.agents.tooling.dates import without_dates
from footnoter.agents.tooling.wording import ARITHMETIC, FILE_NAME
from footnoter.core.clauses import asks_to_know
from footnoter.core.words import subject_terms, terms, words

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
    rf"\b(?:my|our|the|this|these|that|those|uploaded|attached|both|which) (?:\w+ ){{0,3}}"
    rf"(?<!latest )(?<!recent )(?<!newest ){_FILE_NOUN}\b"
    r"|\bi (?:just )?(?:uploaded|attached)\b|\b(?:per|according to) (?:my|our) \w"
    r"|\b(?:does|do) (?:my|our) (?:\w+ ){1,3}(?:say|mention|state|cover|allow)\b"
    r"|\b(?:the|my|our) \w+ (?:mentions|describes|specifies)\b|\b(?:mentioned|described|specified) in (?:the|my|our) \w"
    r"|\bwhich of (?:my|our|the|these) (?:two|three) \w+s\b(?<! is)(?!.* or )"
)
_ASKS_BEYOND_DOCUMENTS = re.compile(
    r"\b(?:work|works|sell|sold|selling|use it|used|market|launch|export\w*|ship|import\w*|legal|allowed|valid)"
    r"(?: \w+){0,2} (?:in|into|to) \w+"
    r"|\b(?:compl(?:y|ies|iant)|conform\w*|adapt\w*|meets?|satisf\w+)\b"
    r"|\b(?:to|must|should|needs?) chang\w+ (?:\w+ ){0,6}for\b|\bchanges? (?:are|is) (?:needed|required)"
    r"|\b(?:typical\w*|usual\w*|normal|industry|best practices?|in general|general knowledge|elsewhere"
    r"|competitors?|real world|laws?|regulations?)\b"
    r"|\b(?:compare\w*|comparison|versus|vs|differ\w*)\b"
)
_REFERS_BACK = re.compile(
    r"^(?:and|also|but|so|then|what about|how about|same|why\??$|more|go on|continue)\b"
    r"|\b(?:it|its|they|them|their|that|those|this|these|there|he|she|his|her|one|again|else|instead)\b"
)


_WORKING_FILE = re.compile(
    rf"(?:\b(?:the|a|my) )?(?:\b(?:text )?file (?:called |named )?)?{FILE_NAME.pattern}", re.I
)
_LANDMARK = re.compile(r"\b(?:before|after|during|near|where|when|in time for) the (\w+)")
_SUM_IN_WORDS = re.compile(r"\d (?:times|plus|minus|divided by) \d")
_SUM_ON_A_RESULT = re.compile(
    r"\b(?:that|it|this) (?:times|plus|minus|x|(?:divided|multiplied) by) \d"
    r"|\b(?:multiply|divide) (?:that|it|this) by \d|\d (?:percent )?(?:of|off) (?:that|it|them|those)\b"
)
_AGAIN = re.compile(
    r"(?:(?:please|now|ok|and) )*(?:(?:do|run|try) (?:it|that|this|the same) |same |try )?"
    r"(?:again|once more|one more time|repeat(?: it| that)?)(?: please)?"
)
_POINTS_AT_A_RESULT = re.compile(
    r"(?:\w+ ){0,2}(?:book|reserve|buy|order|take|grab|get) (?:me )?(?:it|that|this|(?:that|this|the \w+(?: \w+)?) one"
    r"|the (?:first|second|third|last|cheapest))(?: please)?"
)
_PASSES_ON_A_FACT = re.compile(
    r"(?i)\b(?:save|write|put|note|store|record|add|append|send|email)(?: down)? ((?:the|its|our|my) [^.?!\n]{1,120}?)"
    rf" (?:in|to|into|as) (?:(?:the|a) file (?:called |named )?)?(?:{FILE_NAME.pattern}|\S+@\S+)"
)
# Each is somebody's, so a question that has nothing else leaves out whose.
_ROLES = terms(
    "author buyer ceo cfo chair chairman client company contractor customer director employer founder landlord "
    "maker manager manufacturer owner publisher seller supplier tenant vendor deadline warranty"
)
_OF_ANY_ROLE = terms("name called address email phone number based located founded")
_WORDS_AFTER_A_CUE = 10
# The words with which people ask for a comparison, as against what they compare with.
ASKING_TERMS = terms(
    "change work sell sold use market launch export ship import compare comparison differ difference versus vs "
    "meet satisfy comply compliant conform adapt make product two thing need required requirement able okay ok "
    "law legal rule regulation"
)


def _plain(message: str) -> str:
    return " ".join(words(message))


def is_small_talk(message: str) -> bool:
    return len(message) < 120 and bool(_SMALL_TALK.fullmatch(_plain(message)))


def points_at_documents(message: str) -> bool:
    return bool(_POINTS_AT_DOCUMENTS.search(_plain(message)))


def leaves_out_whose(message: str) -> bool:
    """As "Who is the CEO of the manufacturer?" does."""
    asked = terms(message) - _OF_ANY_ROLE
    is_a_question = re.match(r"(?:who|what|when|where)s? (?:is|was|s|are)? ?the ", _plain(message))
    return bool(asked and asked <= _ROLES and is_a_question and not re.search(r" (?!C[EF]O)[A-Z]", message))


def question_behind(request: str) -> str:
    """ "What is the kettle's price?", for "save the kettle's price to price.txt". Often empty."""
    fact = _PASSES_ON_A_FACT.search(request)
    return f"What is {fact[1]}?" if fact and not terms(request[fact.end() :]) else ""


def outside_subject(message: str) -> str:
    """What the documents are to be held against, as in "does it *comply with Australian law*". Often empty."""
    plain = _plain(re.sub(r"\bUS\b", "USA", message))
    cue = _ASKS_BEYOND_DOCUMENTS.search(plain)
    return " ".join(plain[cue.start() :].split()[:_WORDS_AFTER_A_CUE]) if cue else ""


def is_about_the_answer(message: str) -> bool:
    return bool(re.search(r"\b(?:answer|response|format|round|units?|decimals?)\b", _plain(message)))


def without_working_files(message: str) -> str:
    """ "The file notes.txt" is a tool's business, not the library's."""
    return _WORKING_FILE.sub(" ", message)


def landmarks(message: str) -> set[str]:
    """What a time or place is given by: "keynotes" in "the day before the keynotes"."""
    return terms(" ".join(_LANDMARK.findall(_plain(message))))


def reads_a_working_file(message: str) -> bool:
    return bool(
        FILE_NAME.search(message) and re.search(r"\b(?:read|open|check|says?|show|see)\b", _plain(message))
    )


def definite_terms(message: str) -> set[str]:
    return terms(" ".join(re.findall(r"\b(?:the|my|our|its) (\w+)", _plain(message))))


def has_a_figure(message: str) -> bool:
    """A year or a date is none."""
    return bool(re.search(r"(?<![\w.,])(?!(?:19|20)\d\d\b)\d", without_dates(message)))


def only_names_a_source(clause: str) -> bool:
    return bool(re.fullmatch(r"(?:according to|going by|based on|(?:as )?per)(?: \w+){1,4}", _plain(clause)))


def asks_about_that(clause: str) -> bool:
    return bool(
        re.match(
            r"(?:whats?|how much|how many(?: \w+)?)(?: s| is| does| will| would)? that\b", _plain(clause)
        )
    )


def asks_to_be_told(clause: str) -> bool:
    return bool(re.match(r"(?:please )?(?:give me|list|look up|find out|check) \w+ \w", _plain(clause)))


def exclaims(clause: str) -> bool:
    return bool(re.match(r"what an? ", _plain(clause)))


def is_a_sum(message: str) -> bool:
    return bool(ARITHMETIC.search(message) or _SUM_IN_WORDS.search(message))


def computes_with_a_result(message: str) -> bool:
    return bool(_SUM_ON_A_RESULT.search(_plain(message)))


def asks_to_repeat(message: str) -> bool:
    return bool(_AGAIN.fullmatch(_plain(message)))


def changes_the_subject(reply: str, question: str) -> bool:
    """Whether a message after an agent's question is something other than its answer."""
    gives_up = re.match(r"(?:no|nope|cancel|stop|never ?mind|forget)\b", _plain(reply))
    is_a_new_order = re.match(
        r"(?:please )?(?:book|order|invite|find|search|hire|rent|buy|send|write|read) ", _plain(reply)
    )
    if re.search(r"\bI need\b.*\bthe (?:body|message)\b", question) and "you" in words(reply):
        # "Are you free on Monday?" is what the email is to say.
        return bool(gives_up)
    return bool(gives_up or is_a_new_order) or asks_to_know(reply) or is_small_talk(reply)


def points_at_a_result(message: str) -> bool:
    return bool(_POINTS_AT_A_RESULT.fullmatch(_plain(message))) and not asks_to_know(message)


def looks_like_follow_up(message: str) -> bool:
    return bool(_REFERS_BACK.search(_plain(message))) or len(subject_terms(message)) < 2
