"""Rewrites school notation, such as `2x^2 + sin x`, in Python's. Only known names and signs get through."""

import re

from footnoter.core.errors import FootnoterError

# As people write them, with SymPy's name for each.
FUNCTIONS = {
    **{name: name for name in ("sin", "cos", "tan", "sec", "csc", "cot", "sinh", "cosh", "tanh")},
    **{prefix + name: f"a{name}" for name in ("sin", "cos", "tan") for prefix in ("a", "arc")},
    **{name: name for name in ("sqrt", "cbrt", "exp", "log", "factorial")},
    "ln": "log",
    "abs": "Abs",
}
CONSTANTS = {"pi": "pi", "e": "E", "i": "I", "oo": "oo"}
_GREEK = ("alpha", "beta", "gamma", "theta", "phi", "omega")
_MOST_LETTERS_IN_A_PRODUCT = 3
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_REWRITES = (
    (r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda match: f"^({match[0].translate(_SUPERSCRIPTS)})"),
    (r"\*\*|\bto the power(?: of)?\b|\bto +power\b", "^"),
    (r"(?<![\w.])(\d+(?:\.\d+)?)[eE](-?\d+)\b", r"(\1 * 10^(\2))"),
    (r"\bsquared\b", "^2"),
    (r"\bcubed\b", "^3"),
    (r"[×·]|\btimes\b", "*"),
    (r"÷|\bdivided by\b|\bover\b", "/"),
    (r"[−–]|\bminus\b", "-"),
    (r"\bplus\b", "+"),
    (r"==|\bequals\b", "="),
    (r"≤", "<="),
    (r"≥", ">="),
    (r"∞|\binf(?:inity)?\b", " oo "),
    (r"π", " pi "),
    (r"θ", " theta "),
    (r"√|\bsquare root\b", " sqrt "),
    (r"[\[{]", "("),
    (r"[\]}]", ")"),
    (r"\|([^|]+)\|", r" abs(\1)"),
    (r"\b(\d+|[a-z])!", r" factorial(\1)"),
    (r"\blog_?(\d+) ?\(([^()]*)\)", r"log(\2, \1)"),
    (r"\b(sin|cos|tan)\^\(?-1\)?", r"a\1"),
    (r"\b(sin|cos|tan|sec|csc|cot)\^\(?(\d)\)? ?(\([^()]*\)|\d*[a-z]+)", r"(\1 \3)^\2"),
)
_NAMES = "|".join(sorted([*FUNCTIONS, "pi", "oo", *_GREEK], key=len, reverse=True))
_TOKEN = re.compile(rf"(?i:{_NAMES})|[a-zA-Z](?:_?[0-9]\b)?|[0-9]+(?:\.[0-9]+)?|\.[0-9]+|[<>]=|\S")
_SIGNS: dict[str, str] = {"^": "**", "=": "==", **{sign: sign for sign in (*"+-*/(),<>", "<=", ">=")}}


def unreadable(why: str) -> FootnoterError:
    return FootnoterError(
        "invalid_expression",
        f"{why} Write it like: solve x^2 - 5x + 6 = 0; factor x^2 - 9; derivative of x sin(x); "
        "integral of x^2 from 0 to 1; limit of sin(x)/x as x -> 0.",
    )


def python_source(formula: str) -> str:
    for pattern, replacement in _REWRITES:
        formula = re.sub(pattern, replacement, formula)
    for word in re.findall(r"[^\W\d_]+", formula):
        # Otherwise a stray word would be multiplied out, letter by letter.
        letters = re.sub(_NAMES, "", word, flags=re.IGNORECASE)
        if len(letters) > _MOST_LETTERS_IN_A_PRODUCT or _is_a_word(letters):
            raise unreadable(f"Can't read {word!r}; a variable is one letter.")
    written: list[str] = []
    # The bracket depths at which a function without brackets, as in `sin 2x`, is waiting for its end.
    waiting: list[int] = []
    depth = 0
    for token in map(_checked, _TOKEN.findall(formula)):
        previous = written[-1] if written else "("
        ends_a_value = previous not in FUNCTIONS and (previous == ")" or previous[-1].isalnum())
        is_sign = token in _SIGNS.values()
        goes_on = token == "**" or (not is_sign and token not in FUNCTIONS)
        while waiting and waiting[-1] == depth and ends_a_value and not goes_on:
            written.append(")")
            waiting.pop()
        if previous in FUNCTIONS and token != "(":
            written.append("(")
            waiting.append(depth)
        elif ends_a_value and (token == "(" or not is_sign):
            if previous[0].isdigit() and token[0].isdigit():
                raise unreadable(f"There is no sign between {previous} and {token}.")
            written.append("*")
        depth += (token == "(") - (token == ")")
        written.append(token)
    return " ".join(written + [")"] * len(waiting))


def _is_a_word(letters: str) -> bool:
    """`xy` and `abc` are products. `for` and `is` are not."""
    return len(letters) > 1 and bool(re.search("[eiou]", letters[1:]) or letters.lower() in _SHORT_WORDS)


_SHORT_WORDS = frozenset(("is", "in", "it", "if", "of", "on", "or", "as", "an", "and", "all", "my", "mod"))


def _checked(token: str) -> str:
    if token in _SIGNS:
        return _SIGNS[token]
    if re.fullmatch(r"[0-9]*\.?[0-9]+", token):
        whole, point, fraction = token.partition(".")
        return f"{whole.lstrip('0') or 0}{point}{fraction}"
    if not (token.isascii() and token[0].isalpha()):
        raise unreadable(f"Can't read the sign {token!r}.")
    return token.lower() if token.isalpha() and len(token) > 1 else token
