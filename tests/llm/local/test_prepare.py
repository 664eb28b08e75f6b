from footnoter.llm.local.prepare import choose_gguf

SPLIT = ["Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf"]
FILES = ["README.md", "m-BF16.gguf", "m-F16.gguf", "m-Q4_K_M.gguf", "mmproj-F16.gguf", *SPLIT]


def test_a_gguf_is_chosen_by_preference_quantization_or_name():
    assert choose_gguf(FILES, "") == ["m-Q4_K_M.gguf"]
    assert choose_gguf(FILES, "f16") == ["m-F16.gguf"]
    assert choose_gguf(FILES, "m-BF16.gguf") == ["m-BF16.gguf"]
    assert choose_gguf(FILES, "Q8_0") == SPLIT
    assert choose_gguf(FILES, "Q2_K") == []
