"""How much a model is given to read and to write in one call, by an agent or by a tool."""

from footnoter.core.model import ModelProfile

# How long a person will wait for a slow model to read, and for it to write.
READING_SECONDS = 20
WRITING_SECONDS = 25
# Beyond this, more text costs money on a hosted model and seldom helps.
MOST_READING_TOKENS = 32_000
LEAST_READING_TOKENS = 600
_PROMPT_FRAME_TOKENS = 300


def writing_budget(profile: ModelProfile) -> int:
    most = min(2_000, profile.context_tokens // 4)
    if profile.small:
        return min(most, 300)
    if profile.writing_speed:
        return min(most, max(500, int(profile.writing_speed * WRITING_SECONDS)))
    return most


def room_in_context(profile: ModelProfile, used: int = 0) -> int:
    return max(0, profile.context_tokens - writing_budget(profile) - _PROMPT_FRAME_TOKENS - used)


def reading_budget(profile: ModelProfile, used: int = 0) -> int:
    """Tokens of source text for one prompt, of which `used` are taken already."""
    worth_waiting_for = MOST_READING_TOKENS
    if profile.reading_speed:
        # In steps, so that a wobble in the measured speed doesn't change the prompt and lose its cache.
        worth_waiting_for = int(profile.reading_speed * READING_SECONDS) // 200 * 200
    return min(
        room_in_context(profile, used), max(LEAST_READING_TOKENS, worth_waiting_for), MOST_READING_TOKENS
    )
