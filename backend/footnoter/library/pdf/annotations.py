"""What people have written on a page: the values in its form, and comments."""

import ctypes
import html
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from footnoter.library.pdf.characters import Characters, Rectangle
from footnoter.library.pdf.cleaning import clean
from footnoter.library.pdf.words import Word, turned

_NOT_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_VALUES = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD_FIELD = 1 << 13
_TAG = re.compile("<[^<>]*>")
_TICKED, _UNTICKED = "[x]", "[ ]"


class Note(NamedTuple):
    text: str
    box: Rectangle
    is_comment: bool = False
    # The field's own name, for when nothing is printed beside it.
    name: str = ""


def read_notes(characters: Characters) -> list[Note]:
    page = characters.page
    notes: list[Note] = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if (kind := raw.FPDFAnnot_GetSubtype(annotation)) not in _NOT_COMMENTS:
                notes.extend(_note(characters.form, annotation, kind))
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return notes


def _note(form: Any, annotation: Any, kind: int) -> Iterator[Note]:
    if raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        return
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    box = (left, bottom, right, top)
    if kind != raw.FPDF_ANNOT_WIDGET:
        if text := _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents") or _rich_text(annotation):
            # Free text is typed onto the page, often to fill in a form that has no fields.
            yield Note(text, box, is_comment=kind != raw.FPDF_ANNOT_FREETEXT)
    elif value := _value(form, annotation):
        name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation) if form else ""
        yield Note(value, box, name=name or _string(raw.FPDFAnnot_GetStringValue, annotation, b"T"))


def _rich_text(annotation: Any) -> str:
    markup = _string(raw.FPDFAnnot_GetStringValue, annotation, b"RC")
    return " ".join(html.unescape(_TAG.sub("", markup.replace("</p>", " "))).split())


def _value(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind < 0:
        # Merging files often drops the form and keeps its fields.
        if state := _string(raw.FPDFAnnot_GetStringValue, widget, b"AS"):
            return _UNTICKED if state == "Off" else _TICKED
        flags = ctypes.c_float()
        raw.FPDFAnnot_GetNumberValue(widget, b"Ff", flags)
        return (
            "" if int(flags.value) & _PASSWORD_FIELD else _string(raw.FPDFAnnot_GetStringValue, widget, b"V")
        )
    if kind in _TICKS:
        return _TICKED if raw.FPDFAnnot_IsChecked(form, widget) else _UNTICKED
    if kind not in _VALUES or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD_FIELD:
        return ""
    options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
    chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index)]
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index) for index in chosen)
    return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(function: Callable[..., int], *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(clean(buffer.raw[: size - 2].decode("utf-16-le", "ignore")).split())


def with_values(words: list[Word], notes: list[Note], turn: int) -> list[Word]:
    """The page's words, with each value of its form next to the label that is printed beside or above it."""
    values = []
    for number, note in enumerate(notes):
        if note.is_comment:
            continue
        left, top, right, bottom = turned(note.box, turn)
        level = [word for word in words if top - 2 <= word.middle[1] <= bottom + 2]
        # Some programs print the value on the page as well.
        if note.text in " ".join(word.text for word in level if left <= word.middle[0] <= right):
            continue
        size = min(10.0, max(bottom - top, 1))
        value = Word(note.text, left, right, (top + bottom) / 2 + size * 0.3, size, note.box)
        label, step = _label(value, level, words, top)
        if label:
            value.order, value.line = label.order + step + number / (len(notes) * 4), label.line
            if label in level:
                value.base = label.base
        else:
            value.text = f"{note.name}: {note.text}" if note.name else note.text
            value.order = value.line = (int(words[-1].order) + words[-1].line if words else 0) + 1 + number
        values.append(value)
    return sorted([*words, *values], key=lambda word: word.order)


def _label(value: Word, level: list[Word], words: list[Word], top: float) -> tuple[Word | None, float]:
    """The nearest word of the label, and on which side of it the value goes."""
    before = max((w for w in level if w.middle[0] < value.left), key=lambda w: w.right, default=None)
    after = min((w for w in level if w.middle[0] > value.right), key=lambda w: w.left, default=None)
    gap = value.left - before.right if before else float("inf")
    if value.text in (_TICKED, _UNTICKED) and after and after.left - value.right < min(gap, 30):
        return after, -0.5
    over = [w for w in words if top - 16 < w.base < top + 3 and value.left - 4 <= w.left < value.right]
    if over and gap > 40 and min(word.left for word in over) < value.left + 12:
        return max(over, key=lambda word: (round(word.base), word.right)), 0.25
    return (before, 0.25) if before else (after, -0.5)


def comment_lines(notes: list[Note]) -> list[list[Word]]:
    return [[Word(f"Comment: {note.text}", 0, 0, 0, 1, note.box)] for note in notes if note.is_comment]
