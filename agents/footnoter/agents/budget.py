"""How much a model is given to read and to write."""

import math

from footnoter.core.budget import LEAST_READING_TOKENS as LEAST_READING_TOKENS
from footnoter.core.budget import MOST_READING_TOKENS as MOST_READING_TOKENS
from footnoter.core.budget import READING_SECONDS as READING_SECONDS
from footnoter.core.budget import WRITING_SECONDS as WRITING_SECONDS
from footnoter.core.budget import reading_budget as reading_budget
from footnoter.core.budget import room_in_context as room_in_context
from footnoter.core.budget import writing_budget as writing_budget
from footnoter.core.model import Completion, ModelProfile
from footnoter.core.sentences import sentence_spans

_SLOW_TOKENS_PER_SECOND = 150
_SURVEY_SECONDS = 45
_LEAST_SURVEY_TOKENS = 1_000
_MOST_SURVEY_TOKENS = 200_000
_SMALL_PASS_TOKENS = 1_600
# Assumed for estimates, where nothing is measured.
_CHARACTERS_PER_TOKEN = 3.5
_HOSTED_READING = 4_000
_HOSTED_WRITING = 60


def is_slow_reader(profile: ModelProfile) -> bool:
    """Whether each further passage adds seconds."""
    return profile.reading_speed is not None and profile.reading_speed < _SLOW_TOKENS_PER_SECOND


def finished_text(completion: Completion) -> str:
    """Without the last sentence or line, if the limit cut it: half a figure reads as a whole one."""
    text = completion.text.strip()
    if completion.finish != "length":
        return text
    last_start = max(text.rfind("\n"), *(start for start, _ in sentence_spans(text)), 0)
    return text[:last_start].rstrip() or text


def length_warnings(completion: Completion) -> list[str]:
    if completion.finish != "length":
        return []
    return ["The answer reached its length limit and was cut short. Ask a narrower question for the rest."]


def survey_budget(profile: ModelProfile) -> int:
    """Tokens of source text for a question about a whole document, over all passes, unless it is thorough."""
    if not profile.reading_speed:
        return _MOST_SURVEY_TOKENS
    worth_waiting_for = int(profile.reading_speed * _SURVEY_SECONDS) // 200 * 200
    return min(max(_LEAST_SURVEY_TOKENS, worth_waiting_for), _MOST_SURVEY_TOKENS)


def pass_budget(profile: ModelProfile, used: int = 0) -> int:
    """Tokens of source text for one pass. A small model loses its way in more."""
    return min(room_in_context(profile, used), _SMALL_PASS_TOKENS if profile.small else MOST_READING_TOKENS)


def notes_budget(profile: ModelProfile) -> int:
    return min(writing_budget(profile), 200) if profile.small else writing_budget(profile)


def thorough_seconds(profile: ModelProfile, characters: int) -> int:
    """About how long the model takes to read that much in passes, and to take notes that fill half their room."""
    tokens = characters / _CHARACTERS_PER_TOKEN
    written = math.ceil(tokens / max(1, pass_budget(profile))) * notes_budget(profile) / 2
    reading, writing = profile.reading_speed or _HOSTED_READING, profile.writing_speed or _HOSTED_WRITING
    return math.ceil(tokens / reading + written / writing)
