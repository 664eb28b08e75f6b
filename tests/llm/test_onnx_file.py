import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoter.llm import onnx_file
from footnoter.llm.bert import open_session


@settings(max_examples=20)
@given(st.integers(1, 300), st.integers(1, 300))
def test_onnx_runtime_runs_what_is_written(rows, columns):
    random = np.random.default_rng(0)
    source, weights = (random.normal(size=(n, columns)).astype(np.float32) for n in (2, rows))
    written = onnx_file.model(
        [onnx_file.node("Gemm", "", ["x", "w"], "y", {"transB": 1, "alpha": 0.5})],
        [onnx_file.tensor("w", np.asfortranarray(weights))],
        onnx_file.float_value("x", [None, columns]),
        onnx_file.float_value("y", [None, rows]),
        {"": 17},
    )
    result = open_session(written).run(None, {"x": source})[0]
    assert np.allclose(result, 0.5 * source @ weights.T, atol=1e-4)
