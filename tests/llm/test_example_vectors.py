import numpy as np
import pytest

from footnoter.llm.example_vectors import ExampleVectors
from tests.support.embedder import WordEmbedder


def embedded_anew(folder, texts, name="words"):
    embedder = WordEmbedder(name)
    assert np.array_equal(ExampleVectors(embedder, folder)(texts), WordEmbedder().embed_queries(texts))
    return embedder.seen


def test_a_later_process_embeds_only_what_is_new_to_its_model(tmp_path):
    assert embedded_anew(tmp_path, ["tea", "cake", "tea"]) == ["tea", "cake"]
    assert embedded_anew(tmp_path, ["cake", "jam", "tea"]) == ["jam"]
    assert embedded_anew(tmp_path, ["tea"], name="another model") == ["tea"]


@pytest.mark.parametrize("kept", [0, 3, 200])
def test_a_damaged_cache_is_made_again(tmp_path, kept):
    embedded_anew(tmp_path, ["tea"])
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert (embedded_anew(tmp_path, ["tea"]), embedded_anew(tmp_path, ["tea"])) == (["tea"], [])


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    assert embedded_anew(tmp_path / "file" / "cache", ["tea"]) == ["tea"]
