import json
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import BertWordPieceTokenizer, Tokenizer

from builders import NEWS_TEXT, news_lines
from earmark.embedding_settings import DEFAULT_EMBEDDING_MODEL
from earmark.errors import UnavailableError
from earmark.models import hub
from earmark.models.embedding import CHECKPOINT_FILES, embedder, embedding_models
from earmark.models.tokenizer import load_tokenizer, save_tokenizer
from earmark.threads import spread

TEXTS = ["The cat sleeps on the mat.", "El gato duerme en la alfombra.", "Korot nousivat.", "बैंक ने दरें बढ़ा दीं।"]


def float_reference(folder, ids, first_position=0):
    """BERT in float64, from the checkpoint: a row for each token."""
    config = json.loads((folder / "config.json").read_text())
    stored = safe_open(folder / "model.safetensors", "numpy")

    def linear(x, name):
        return x @ stored.get_tensor(f"{name}.weight").T + stored.get_tensor(f"{name}.bias")

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + config["layer_norm_eps"])
        return x * stored.get_tensor(f"{name}.LayerNorm.weight") + stored.get_tensor(f"{name}.LayerNorm.bias")

    x = np.concatenate(
        [stored.get_slice("embeddings.word_embeddings.weight")[n : n + 1] for n in ids], dtype=float
    )
    x += stored.get_tensor("embeddings.position_embeddings.weight")[first_position:][: len(ids)]
    x = norm(x + stored.get_tensor("embeddings.token_type_embeddings.weight")[0], "embeddings")
    for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
        query, key, value = (
            linear(x, f"{layer}.attention.self.{part}").reshape(len(ids), config["num_attention_heads"], -1)
            for part in ("query", "key", "value")
        )
        attention = softmax(np.einsum("qhd,khd->hqk", query, key) / np.sqrt(key.shape[-1]), axis=-1)
        attended = np.einsum("hqk,khd->qhd", attention, value).reshape(x.shape)
        x = norm(x + linear(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = linear(x, f"{layer}.intermediate.dense")
        x = norm(
            x + linear(inner * (1 + erf(inner / np.sqrt(2))) / 2, f"{layer}.output.dense"), f"{layer}.output"
        )
    return x


def tiny_model(folder, model_type, pooling="pooling_mode_cls_token"):
    random, size = np.random.default_rng(len(model_type)), 32
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "the", "cat", "sleep", "##s", "on", "mat", "."]
    tables = {"word": len(vocabulary), "position": 12, "token_type": 1}
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(size=(n, size)) for name, n in tables.items()
    }
    dense = ["attention.output.dense", "intermediate.dense", "output.dense"]
    for name in [*dense, "attention.self.query", "attention.self.key", "attention.self.value"]:
        weights[f"encoder.layer.0.{name}.weight"] = random.normal(0, 0.2, (size, size))
        weights[f"encoder.layer.0.{name}.bias"] = random.normal(0, 0.2, size)
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(size), f"{name}.LayerNorm.bias": np.zeros(size)}
    (folder / "pool").mkdir(parents=True)
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    BertWordPieceTokenizer({word: n for n, word in enumerate(vocabulary)}).save(
        str(folder / "tokenizer.json")
    )
    config = {"model_type": model_type, "hidden_act": "gelu", "hidden_size": size, "pad_token_id": 1}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "modules.json").write_text('[{"type": "sentence_transformers.models.Pooling", "path": "pool"}]')
    (folder / "pool" / "config.json").write_text(json.dumps({pooling: True}))
    return folder


@pytest.fixture(scope="module")
def checkpoint():
    return hub.fetch(DEFAULT_EMBEDDING_MODEL, CHECKPOINT_FILES)


@pytest.fixture(scope="module")
def library_tokenizer(checkpoint):
    return Tokenizer.from_file(str(checkpoint / "tokenizer.json"))


@pytest.fixture(scope="module")
def quick_tokenizer(checkpoint, tmp_path_factory):
    save_tokenizer(checkpoint / "tokenizer.json", 128, folder := tmp_path_factory.mktemp("tokenizer"))
    return load_tokenizer(folder)


def test_int8_vectors_match_the_float_model(checkpoint, library_tokenizer):
    for text, vector in zip(TEXTS, embedder(DEFAULT_EMBEDDING_MODEL).embed(TEXTS), strict=True):
        wanted = float_reference(checkpoint, library_tokenizer.encode(text).ids).mean(axis=0)
        assert vector @ wanted / np.linalg.norm(wanted) > 0.99


@given(
    st.text()
    | st.lists(st.sampled_from([*TEXTS, "你好𒀀𒀀世界", " \n", "ﬁ½", "cafe\u0301"]), max_size=30).map("".join)
)
def test_tokens_match_the_library(library_tokenizer, quick_tokenizer, text):
    assert quick_tokenizer(text) == library_tokenizer.encode(text).ids


def test_a_vector_is_the_same_alone_and_among_others():
    model = embedder(DEFAULT_EMBEDDING_MODEL)
    together = model.embed([*TEXTS, "", "word " * 1000])
    fresh = embedder.__wrapped__(DEFAULT_EMBEDDING_MODEL)
    fresh.embed(TEXTS[:1])[0] = 0  # What is remembered is not the caller's to change.
    assert np.array_equal(fresh.embed(TEXTS[:1])[0], together[0])
    assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert together[0] @ together[1] > 0.7 > 0.3 > together[0] @ together[2]
    assert model.embed([]).shape == (0, 384)


@pytest.mark.parametrize(("model_type", "first_position"), [("bert", 0), ("xlm-roberta", 2)])
def test_a_folder_with_another_architecture_and_pooling(tmp_path, monkeypatch, model_type, first_position):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    folder = tiny_model(tmp_path / "model", model_type)
    vector, _ = embedder(str(folder)).embed([TEXTS[0], "cat " * 50])
    ids = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(TEXTS[0]).ids
    wanted = float_reference(folder, ids, first_position)[0]
    assert vector @ wanted / np.linalg.norm(wanted) > 0.995


@pytest.mark.parametrize("kind", [("mpnet",), ("bert", "pooling_mode_max_tokens")])
def test_a_model_that_would_be_run_wrongly_is_refused(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    with pytest.raises(UnavailableError, match="cannot be run"):
        embedder(str(tiny_model(tmp_path / "model", *kind)))


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(UnavailableError, match=r"has no model\.safetensors"):
        embedder(str(tmp_path))


with_torch = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the torch extra")


@with_torch
def test_int8_vectors_match_those_of_sentence_transformers():
    names = DEFAULT_EMBEDDING_MODEL, f"torch:{DEFAULT_EMBEDDING_MODEL}"
    texts = [*TEXTS, *(text for _, text in news_lines()), NEWS_TEXT.read_text("utf-8"), ""]
    ours, theirs = (embedder(name).embed(texts) for name in names)
    assert np.allclose(np.linalg.norm(theirs, axis=1), 1, atol=1e-5)
    assert (ours * theirs).sum(axis=1).min() > 0.99
    assert embedder(names[1]).embed([]).shape == (0, 384)
    assert len({mark for name in names for mark in embedding_models(name).values()}) == 1


@with_torch
def test_sentence_transformers_runs_what_int8_refuses(tmp_path, monkeypatch):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
    from transformers import BertConfig, BertModel, BertTokenizerFast

    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    words = tiny_model(tmp_path / "words", "bert")
    BertModel(BertConfig(vocab_size=11, hidden_size=24, num_hidden_layers=1)).save_pretrained(words)
    BertTokenizerFast.from_pretrained(words).save_pretrained(words)
    (words / "modules.json").unlink()
    folders = tmp_path / "one", tmp_path / "other"
    for folder in folders:
        model = SentenceTransformer(modules=[Transformer(str(words)), Pooling(24, "max"), Dense(24, 8)])
        model.save(str(folder), create_model_card=False)

    with pytest.raises(UnavailableError, match="torch:NAME"):
        embedder(str(folder))
    vectors = spread(embedder(f"torch:{folder}").embed, [TEXTS] * 8)

    assert np.allclose(vectors, model.encode(TEXTS, normalize_embeddings=True), atol=1e-5)
    # The two differ only in their dense layers.
    assert len({mark for it in folders for mark in embedding_models(f"torch:{it}").values()}) == 2


def test_torch_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UnavailableError, match="`torch` extra"):
        embedding_models(f"torch:{DEFAULT_EMBEDDING_MODEL}")
