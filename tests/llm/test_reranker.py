import json
import math

import pytest

from footnoter.llm.hub import ModelFiles
from footnoter.llm.reranker import DEFAULT_RERANKER_MODEL, CrossEncoder
from tests.support.needs import unavailable


@pytest.fixture(scope="module")
def reranker():
    weights = ModelFiles(DEFAULT_RERANKER_MODEL).on_disk("model.safetensors")
    if weights is None:
        unavailable(f"{DEFAULT_RERANKER_MODEL} is not in the Hugging Face cache")
    model = CrossEncoder(str(weights.parent))
    assert model.wait(60), model.problem
    return model


def test_the_answer_scores_above_zero_and_the_same_topic_below(reranker):
    texts = ["The kettle weighs 1.2 kilograms when empty.", "Descale the kettle every month."]
    answer, same_topic = reranker.score("How heavy is the kettle?", texts)
    assert answer > 0 > same_topic


def test_any_text_gets_a_score_whatever_its_batch(reranker):
    scores = reranker.score("why " * 5000, ["kettle", "", "word " * 50_000, "\ud800 日本語"])
    assert len(scores) == 4 and all(map(math.isfinite, scores))
    assert scores[:1] == reranker.score("why " * 5000, ["kettle"])


ENGLISH = "The kettle runs on 230 volts, and must be plugged into a socket that has an earth connection."
ITALIAN = (
    "Il bollitore funziona a 230 volt e deve essere collegato a una presa con messa a terra. Prima di ogni "
    "pulizia occorre staccare la spina, lasciare raffreddare la base e svuotare tutta l'acqua che resta."
)


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("What is the voltage?", [ITALIAN]),
        ("What is the voltage?", [*[ENGLISH] * 10, ITALIAN]),
        ("voltage", ["電源電圧は100ボルトです"]),
        ("Qual è la tensione nominale del bollitore?", [ENGLISH]),
    ],
)
def test_an_english_model_has_no_opinion_on_other_languages(reranker, query, texts):
    assert reranker.score(query, texts) == []


def test_a_model_of_another_kind_is_refused_with_the_reason(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "xlm-roberta"}))
    model = CrossEncoder(str(tmp_path))
    assert not model.wait(60)
    assert "not a BERT cross-encoder" in model.problem
