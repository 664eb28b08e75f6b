"""Recognises passwords, keys and the like, which are never remembered."""

import re

_NAMED = re.compile(
    r"\b(?:pass ?(?:word|code|phrase)s?|passwd|pwd?|credentials?|cv[vc]|ssn|otp|social security"
    r"|(?:api|access|secret|private|ssh|licen[cs]e|encryption|recovery|auth|bearer|signing|wi-?fi)[ _-]?(?:key|token)s?"
    r"|(?:seed|recovery) (?:phrase|words)|(?:credit|debit) card (?:number|is)|my card number"
    r"|(?:card|visa|amex|mastercard)(?= is \d{4})|log-?in(?= is\b| ?:)|wi-?fi code"
    r"|(?:security|door|alarm|access|backup|recovery|unlock|gate|safe|2fa|pin) (?:code|combination|number)s?"
    r"|(?:my|our|the) (?:\w+ ){0,3}(?:pin|token|secret|key|combination)(?: (?:for|to"
    r"|of) (?:\w+ ){0,2}\w+)?(?= is\b|'s| ?[:=]))"
    r"(?![a-z])",
    re.IGNORECASE,
)
_SHAPED = re.compile(
    r"\b(?:sk|pk|rk|gh[pousr]|github_pat|xox[abp]|hf|glpat|tvly)[-_][\w-]{10,}|\bAKIA[0-9A-Z]{12,}|\beyJ[\w-]{15,}"
    r"|-----BEGIN|://[^\s/:@]{1,64}:[^\s/@]{1,64}@|\b[0-9a-f]{32,}\b|\b\d{4}(?:[ .-]?\d{4}){3}\b(?<![A-Z]{2}\d\d .{19})"
    r"|\b3[47]\d\d[ .-]?\d{6}[ .-]?\d{5}\b"
    r"|\b(?=\w{0,40}\d)(?=\w{0,40}[a-z])(?=\w{0,40}[A-Z])[A-Za-z0-9]{24,}"
)


def holds_a_credential(text: str) -> bool:
    """Errs towards yes: a mention is enough."""
    return bool(_NAMED.search(text) or _SHAPED.search(text))
