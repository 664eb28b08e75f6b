"""Puts the models that some tests need into the Hugging Face cache. The tests download nothing."""

from huggingface_hub import snapshot_download

MODELS = {
    "Xenova/all-MiniLM-L6-v2": ["*.json", "onnx/model_quantized.onnx"],
    "cross-encoder/ms-marco-MiniLM-L6-v2": ["config.json", "tokenizer.json", "model.safetensors"],
    "HuggingFaceTB/SmolLM2-135M-Instruct": ["*.json", "model.safetensors"],
}

if __name__ == "__main__":
    for name, files in MODELS.items():
        print(snapshot_download(name, allow_patterns=files))
