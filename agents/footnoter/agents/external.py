"""Answers from the model's own knowledge."""

from footnoter.agents.base import Agent, Answer, Context
from footnoter.agents.budget import length_warnings, writing_budget
from footnoter.agents.history import history_messages
from footnoter.core.model import Message, Prompt

_INSTRUCTIONS = (
    "Answer from general knowledge, briefly and concretely, in the language of the question. "
    "Say so when you are unsure. Cite no sources."
)
_BRIEFER = " Use at most four sentences."


class ExternalAgent(Agent):
    name = "external_agent"
    description = "Answers from general knowledge: facts, rules, standards, advice. Never sees the documents."
    examples = (
        "What is the tallest mountain in Africa?",
        "Explain how vaccines work",
        "Who wrote Pride and Prejudice?",
        "What are the labelling rules for toys in Canada?",
        "How do I sort a list in Python?",
        "What does amortisation mean?",
        "Give me tips for a job interview",
        "Write a short poem about autumn",
        "Why is the sea salty?",
        "What is the difference between a virus and a bacterium?",
    )

    async def run(self, task: str, context: Context) -> Answer:
        model = context.require_model()
        messages = [
            Message("system", _INSTRUCTIONS + _BRIEFER * model.profile.small),
            *history_messages(context.history, model),
            Message("user", task),
        ]
        completion = await model.ask(
            self.name, Prompt(messages, writing_budget(model.profile)), context.write
        )
        return Answer(completion.text.strip(), warnings=length_warnings(completion))
