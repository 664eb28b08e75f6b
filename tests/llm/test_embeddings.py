import shutil

import huggingface_hub
import numpy as np
import pytest

from footnoter.core.errors import FootnoterError
from footnoter.llm.embeddings import DEFAULT_EMBEDDING_MODEL, OnnxEmbedder
from footnoter.llm.hub import ModelFiles
from tests.support.needs import unavailable


@pytest.fixture
def folder():
    weights = ModelFiles(DEFAULT_EMBEDDING_MODEL).on_disk("onnx/model_quantized.onnx")
    if weights is None:
        unavailable(f"{DEFAULT_EMBEDDING_MODEL} is not in the Hugging Face cache")
    return weights.parent.parent


def loaded(model):
    embedder = OnnxEmbedder(str(model))
    assert embedder.wait(60), embedder.problem
    return embedder


def test_a_cached_model_finds_meaning_without_the_hub(folder, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "list_repo_files", None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    embedder = loaded(DEFAULT_EMBEDDING_MODEL)
    passages = embedder.embed_passages(["Dividends rose.", "The kettle runs on 230 volts."])
    assert np.argmax(passages @ embedder.embed_queries(["mains power supply"])[0]) == 1


def test_any_text_gets_a_unit_vector_whatever_its_batch(folder):
    embedder = loaded(folder)
    vectors = embedder.embed_passages(["kettle", "", "word " * 50_000, "\ud800 日本語"])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert np.array_equal(vectors[:1], embedder.embed_passages(["kettle"]))
    assert embedder.embed_passages([]).shape == (0, 384)


def test_prefixes_and_pooling_follow_the_model(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "e5-small")
    expected = loaded(folder).embed_queries(["query: kettle"])
    assert np.allclose(loaded(copy).embed_queries(["kettle"]), expected)
    (copy / "1_Pooling").mkdir()
    (copy / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert not np.allclose(loaded(copy).embed_queries(["kettle"]), expected)


def test_a_model_that_cannot_be_had_says_why(tmp_path):
    embedder = OnnxEmbedder(str(tmp_path))
    assert not embedder.wait(60)
    with pytest.raises(FootnoterError, match="no ONNX file"):
        embedder.embed_queries(["kettle"])
