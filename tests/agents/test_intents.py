from footnoter.agents.intents import BACKGROUND, Intents
from tests.support.embedder import WordEmbedder

PLANTS = ["ferns", "tulips", "vines", "lilies", "palms", "shrubs", "daisies", "poppies"]
EXAMPLES = {
    "water": [*(f"water {plant}" for plant in PLANTS), "water orchids"],
    "prune": [*(f"prune {plant}" for plant in PLANTS), "prune hedges"],
}


def best(intents, text, examples=EXAMPLES):
    scores = intents.scores(text, examples)
    return max(scores, key=scores.get)


def test_it_learns_which_words_tell_the_classes_apart():
    intents = Intents(WordEmbedder())
    assert (best(intents, "prune orchids"), best(intents, "water hedges")) == ("prune", "water")
    assert best(intents, "hello, thank you") in BACKGROUND


def test_a_class_with_one_example_can_win():
    assert best(Intents(WordEmbedder()), "mow lawns", EXAMPLES | {"mow": ["mow lawns short"]}) == "mow"


def test_examples_are_embedded_once_for_many_requests():
    embedder = WordEmbedder()
    intents = Intents(embedder)
    for text in ("prune roses", "water roses"):
        intents.scores(text, EXAMPLES)
    assert embedder.seen.count("water ferns") == 1


def test_there_are_no_scores_until_the_embedder_is_ready():
    embedder = WordEmbedder(ready=False)
    intents = Intents(embedder)
    assert intents.scores("prune roses", EXAMPLES) == Intents().scores("prune roses", EXAMPLES) == {}
    embedder.ready = True
    assert best(intents, "prune roses") == "prune"


def test_the_order_of_words_tells_apart_what_an_embedding_cannot():
    examples = {
        "ask": [f"is the {plant} dry" for plant in PLANTS],
        "tell": [f"the {plant} is dry" for plant in PLANTS],
    }
    intents = Intents(WordEmbedder())
    assert [best(intents, text, examples) for text in ("is the rose dry", "the rose is dry")] == [
        "ask",
        "tell",
    ]
