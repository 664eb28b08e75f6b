"""The peer for document questions: three calls with brief prompts, and the whole text."""

from footnoter.core.model import Message, Prompt

ANALYSIS = (
    "Choose the agents for the user's question. internal_agent answers from the user's documents, and "
    'external_agent from general knowledge. Reply in JSON: {"agents": [...], "documents": [...]}'
)
AGENT = "Answer the question briefly from the document. If it does not hold the answer, say so."
SYNTHESIS = "Write a brief final answer to the question from the agent's answer."


async def plain_answer(question, filename, text, model):
    """The document agent always runs, whatever the analysis says, so a bad plan costs it nothing."""
    await _ask(model, ANALYSIS, f"Documents: {filename}\nQuestion: {question}", 40)
    return await synthesize(question, await read(question, filename, text, model), model)


async def read(question, filename, text, model):
    return await _ask(model, AGENT, f"Document {filename}:\n{text}\n\nQuestion: {question}", 150)


async def synthesize(question, found, model):
    return await _ask(model, SYNTHESIS, f"Question: {question}\nAgent's answer: {found}", 150)


async def _ask(model, instructions, content, tokens):
    prompt = Prompt([Message("system", instructions), Message("user", content)], tokens)
    return (await model.ask("plain", prompt)).text
