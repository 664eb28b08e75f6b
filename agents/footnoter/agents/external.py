"""Answers from the model's own knowledge."""

from footnoter.agents import requirements
from footnoter.agents.base import Agent, Answer, Context
from footnoter.agents.budget import finished_text, length_warnings, writing_budget
from footnoter.agents.history import history_messages, with_memory
from footnoter.core.model import Message, Prompt

_INSTRUCTIONS = (
    "Answer from general knowledge, briefly and concretely, in the language of the question. "
    "Say so when you are unsure. Cite no sources."
)
_BRIEFER = " Use at most four sentences."


class ExternalAgent(Agent):
    name = "external_agent"
    description = "Answers from general knowledge: facts, rules, standards, advice. Never sees the documents."

    async def run(self, task: str, context: Context) -> Answer:
        model = context.require_model()
        if requirements.asks_for_requirements(task):
            most = requirements.MOST_TOKENS_IF_SMALL if model.profile.small else requirements.MOST_TOKENS
            listing = Prompt([*requirements.LISTING_PROMPT, Message("user", task)], most)
            return Answer(finished_text(await model.ask(self.name, listing, context.write)))
        messages = [
            Message("system", _INSTRUCTIONS + _BRIEFER * model.profile.small),
            *history_messages(context.history, model),
            Message("user", with_memory(task, context.memory, model)),
        ]
        completion = await model.ask(
            self.name, Prompt(messages, writing_budget(model.profile)), context.write
        )
        return Answer(finished_text(completion), warnings=length_warnings(completion))
