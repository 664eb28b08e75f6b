"""Glyphs that PDFium reports as something else: accents drawn apart, and symbols in fonts of their own."""

import re
import unicodedata

_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))

# Word processors report these fonts' codes in the private use area, from here on.
_PRIVATE = 0xF000
# The Symbol font from codes 0x20 and 0xA1 on.
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x61)),
    **dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA1)),
    **dict(enumerate("⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xC4)),
}
_WINGDINGS = {
    **dict.fromkeys(b"opqr\xa8", "☐"),
    **dict.fromkeys(b"x\xfd", "☒"),
    **dict.fromkeys(b"\xe0\xe8\xf0", "→"),
    0xFB: "✗",
    0xFC: "✓",
    0xFE: "☑",
}
_WINGDINGS_2 = {0x4F: "✗", 0x50: "✓", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0xA3: "☐"}
_PICTURE_FONT = re.compile(rb"(?i)(w(?:ing|eb)dings)[ -]?([23]?)")


def symbol(character: str, font: bytes) -> str:
    """What a person sees. Pictures that mean nothing in particular are bullets."""
    code = ord(character)
    is_private = _PRIVATE <= code <= _PRIVATE + 0xFF
    if is_private:
        code -= _PRIVATE
    if code <= 0xFF and (pictures := _PICTURE_FONT.search(font)):
        known = {b"wingdings": _WINGDINGS, b"wingdings2": _WINGDINGS_2}
        return " " if code == 0x20 else known.get((pictures[1] + pictures[2]).lower(), {}).get(code, "•")
    if is_private and (b"symbol" in font.lower() or code == 0xB7):
        return _SYMBOL.get(code, character)
    return character


def accented(letter: str, accent: str) -> str | None:
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent])
    return composed if len(composed) == 1 else None
