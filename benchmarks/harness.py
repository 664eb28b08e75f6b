"""What the benchmarks that use a real model share."""

import json
from pathlib import Path

from footnoter.settings import Settings


def add_model_arguments(parser):
    parser.add_argument("--provider", default="local")
    parser.add_argument("--model", help="one of the provider's models; for `local`, a hub name or path")
    parser.add_argument("--verbose", action="store_true", help="print each failure")


def settings_for(arguments, data_dir):
    return Settings(data_dir=data_dir, provider=arguments.provider, model=arguments.model)


def load_cases(name):
    lines = (Path(__file__).with_name("cases") / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines if line.strip()]
