"""From a BERT-type sentence-transformers checkpoint to an int8 ONNX encoder and a table of tokens."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from earmark.errors import UnavailableError
from earmark.models.embedding import ENCODER, TOKEN_TABLE, TORCH_HINT, WEIGHTS
from earmark.models.graph import Graph
from earmark.models.tokenizer import save_tokenizer

_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert")
_MODULES = {"Transformer", "Pooling", "Normalize"}
_WORDS = "embeddings.word_embeddings.weight"


def convert_checkpoint(name: str, checkpoint: Path, folder: Path) -> None:
    config = _read(checkpoint / "config.json", {})
    modules = {
        module["type"].rpartition(".")[2]: module["path"] for module in _read(checkpoint / "modules.json", [])
    }
    options = _read(checkpoint / modules["Pooling"] / "config.json", {}) if "Pooling" in modules else {}
    pooling = [key for key, chosen in options.items() if key.startswith("pooling_mode_") and chosen]
    pooling = pooling or [options.get("pooling_mode", "mean")]
    first_token = pooling in (["pooling_mode_cls_token"], ["cls"])
    if (
        config.get("model_type") not in _ARCHITECTURES
        or config.get("hidden_act") != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
        or not modules.keys() <= _MODULES
        or not (first_token or pooling in (["pooling_mode_mean_tokens"], ["mean"]))
    ):
        raise UnavailableError(
            f"the embedding model {name} is of a kind that cannot be run in int8. Choose a standard BERT, "
            f"RoBERTa or XLM-RoBERTa encoder with mean or CLS pooling and no dense layer. {TORCH_HINT}"
        )
    try:
        stored = load_file(checkpoint / WEIGHTS)
    except (SafetensorError, TypeError) as error:
        raise UnavailableError(
            f"the weights of the embedding model {name} cannot be read: {error}"
        ) from error
    weights = {key.removeprefix("bert.").removeprefix("roberta."): value for key, value in stored.items()}
    np.save(folder / TOKEN_TABLE, weights[_WORDS].astype(np.float16))

    graph = Graph(weights)
    # RoBERTa counts positions from after its padding token's id.
    skipped = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    positions = graph.weight("embeddings.position_embeddings.weight")[skipped:]
    stated = _read(checkpoint / "sentence_bert_config.json", {}).get("max_seq_length")
    positions = positions[:stated] + graph.weight("embeddings.token_type_embeddings.weight")[0]
    save_tokenizer(checkpoint / "tokenizer.json", len(positions), folder)

    zero, one = graph.constant(np.array([0])), graph.constant(np.array([1]))
    tokens = graph.input("tokens", np.float32, [1, "length", config["hidden_size"]])
    length = graph.op("Shape", tokens, start=1, end=2)
    x = graph.op("Add", tokens, graph.op("Slice", graph.constant(positions), zero, length, zero))
    x = graph.norm(x, "embeddings.LayerNorm", config["layer_norm_eps"])
    for n in range(config["num_hidden_layers"]):
        x = _layer(graph, x, f"encoder.layer.{n}", config)
    pooled = graph.op("Slice", x, zero, one, one) if first_token else graph.op("ReduceMean", x, one)
    graph.save(pooled, folder / ENCODER)


def _layer(graph: Graph, x: str, name: str, config: dict[str, Any]) -> str:
    def residual(x: str, update: str, block: str) -> str:
        total = graph.op("Add", x, graph.linear(update, f"{block}.dense"))
        return graph.norm(total, f"{block}.LayerNorm", config["layer_norm_eps"])

    query, key, value = (
        graph.linear(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value")
    )
    attended = graph.attention(query, key, value, config["num_attention_heads"])
    x = residual(x, attended, f"{name}.attention.output")
    return residual(x, graph.gelu(graph.linear(x, f"{name}.intermediate.dense")), f"{name}.output")


def _read(path: Path, absent: Any) -> Any:
    return json.loads(path.read_text("utf-8")) if path.exists() else absent
