"""Finds and recognises lines of text with RapidOCR, whose wheel holds the models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray
from PIL import Image, ImageStat

from footnoter.core.errors import FootnoterError

# A line's corners in pixels, clockwise from where its text starts at the top.
Quad = NDArray[np.float64]

_SEARCH_SHORT_SIDE = 1120
_SEARCH_WIDEST = 4096
# The detector's memory grows with its input, so a long picture is searched in overlapping strips.
_STRIP_PIXELS = 1_900_000
_STRIP_OVERLAP = 128
_SMALL_PRINT_PIXELS = 13
_FAINTEST_INK = 16
_MARGIN_PIXELS = 32
# In line heights.
_SHORTEST_RULE = 10
_LINE_PIXELS = 48
_WIDEST_LINE_PIXELS = 6000


@dataclass(frozen=True)
class Line:
    quad: Quad
    text: str
    confidence: float
    # Where each character but the spaces stands, as a fraction of the line's length.
    centres: list[float]


def length(quad: Quad) -> float:
    return float(np.linalg.norm(quad[1] - quad[0]))


def thickness(quad: Quad) -> float:
    return float(np.linalg.norm(quad[3] - quad[0]))


@cache
def _engine() -> Any:
    try:
        import cv2
        import rapidocr

        cv2.setNumThreads(1)
        models = Path(rapidocr.__file__).with_name("models")
        engine = rapidocr.RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_cls": False,
                "Global.use_rec": False,
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "Global.return_word_box": True,
                # Half the cores: the chat model shares this machine.
                "EngineConfig.onnxruntime.intra_op_num_threads": max(
                    1, min(4, (psutil.cpu_count(logical=False) or 2) // 2)
                ),
                # Given paths, RapidOCR never downloads.
                "Det.model_path": str(max(models.glob("*_det_*.onnx"))),
                "Rec.model_path": str(max(models.glob("*_rec_*.onnx"))),
                "Det.limit_type": "max",
                "Det.limit_side_len": 2**16,
                "Det.max_candidates": 3000,
                "Rec.rec_batch_num": 1,
                # Short lines are padded to this width, and a table has hundreds.
                "Rec.rec_img_shape": [3, _LINE_PIXELS, 96],
            }
        )
        # The models load at their first use.
        blank = np.full((64, 64, 3), 255, np.uint8)
        engine(blank)
        engine.recognize_txt([blank])
    except MemoryError:
        raise
    except Exception as error:
        raise FootnoterError(
            "ocr_unavailable",
            f"OCR can't start ({type(error).__name__}: {str(error)[-200:]}). "
            "Reinstall rapidocr, onnxruntime and opencv-python-headless.",
        ) from error
    return engine


def detect(picture: Image.Image) -> list[Quad]:
    """Every line's outline, starting at its top left as the picture stands."""
    widest = _SEARCH_WIDEST / picture.width
    scale = min(1.5, _SEARCH_SHORT_SIDE / min(picture.size), widest)
    # The detector's time goes by area, and margins are much of a page.
    if (area := _inked_area(picture)) is None:
        return []
    inked = picture.crop(area)
    quads = _detect_at(inked, scale)
    usual = np.median([min(length(quad), thickness(quad)) for quad in quads]) if quads else 0
    closer = min(1, 2.5 * scale, widest)
    if usual * scale < _SMALL_PRINT_PIXELS and closer > (1.3 if quads else 2) * scale:
        quads = _detect_at(inked, closer)
    return [quad + area[:2] for quad in quads]


def _inked_area(picture: Image.Image) -> tuple[int, int, int, int] | None:
    paper = ImageStat.Stat(picture).median[0]
    ink = picture.point(lambda grey: 255 * (abs(grey - paper) > _FAINTEST_INK)).getbbox()
    if ink is None:
        return None
    left, top = (max(0, edge - _MARGIN_PIXELS) for edge in ink[:2])
    return (
        left,
        top,
        min(picture.width, ink[2] + _MARGIN_PIXELS),
        min(picture.height, ink[3] + _MARGIN_PIXELS),
    )


def _detect_at(picture: Image.Image, scale: float) -> list[Quad]:
    width, height = (max(1, round(side * scale)) for side in picture.size)
    pixels = np.asarray(picture.resize((width, height), Image.Resampling.BICUBIC))
    # The detector takes multiples of 32, and misses text that touches the edge.
    margins = [(16, 16 + -side % 32) for side in (height, width)]
    pixels = np.pad(pixels, margins, constant_values=int(np.median(pixels[::4, ::4])))
    rows = _STRIP_PIXELS // pixels.shape[1] // 32 * 32
    quads = []
    for top in range(0, max(1, len(pixels) - _STRIP_OVERLAP), rows - _STRIP_OVERLAP):
        first = _STRIP_OVERLAP / 2 if top else 0
        last = rows - _STRIP_OVERLAP / 2 if top + rows < len(pixels) else rows
        found = _engine()(_in_colour(pixels[top : top + rows])).boxes
        for quad in () if found is None else np.asarray(found, np.float64):
            if first <= quad[:, 1].mean() < last:
                quads.append((quad + np.array([-16, top - 16])) * picture.size / (width, height))
    return [quad for quad in quads if not _is_rule(picture, quad)]


def _is_rule(picture: Image.Image, quad: Quad) -> bool:
    """The detector takes dotted lines for print. Unlike letters, dots are the same at top and bottom."""
    pixels = np.asarray(_cut(picture, quad), np.float32)
    pixels = pixels if pixels.shape[1] > pixels.shape[0] else pixels.T
    if pixels.shape[1] < _SHORTEST_RULE * len(pixels):
        return False
    variation = pixels.std(axis=1)
    inked = pixels[variation > 0.6 * variation.max()]
    return len(inked) < 3 or bool(np.corrcoef(inked[0], inked[-1])[0, 1] > 0.8)


def _cut(picture: Image.Image, quad: Quad) -> Image.Image:
    size = max(1, round(length(quad))), max(1, round(thickness(quad)))
    corners = quad[[0, 3, 2, 1]].clip(0, picture.size).ravel().tolist()
    return picture.transform(size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC)


def recognise(picture: Image.Image, quads: Sequence[Quad]) -> list[Line]:
    return [_recognise(picture, quad) for quad in quads]


def _recognise(picture: Image.Image, quad: Quad) -> Line:
    cut = _cut(picture, quad)
    width = min(_WIDEST_LINE_PIXELS, max(8, round(_LINE_PIXELS * cut.width / cut.height)))
    cut = cut.resize((width, _LINE_PIXELS), Image.Resampling.BICUBIC)
    read = _engine().recognize_txt([_in_colour(np.asarray(cut))])
    steps = read.word_results[0]
    centres = [(step + 0.5) / steps.line_txt_len for word in steps.word_cols for step in word]
    return Line(quad.clip(0, picture.size), read.txts[0].strip(), float(read.scores[0]), centres)


def _in_colour(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.repeat(grey[:, :, None], 3, axis=2)
