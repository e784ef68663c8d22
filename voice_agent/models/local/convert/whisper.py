"""Whisper to an int8 CTranslate2 model."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec

from voice_agent.models.local.convert.weights import Weights


def convert(originals: Path, converted: Path) -> None:
    config = json.loads((originals / "config.json").read_bytes())
    generation = json.loads((originals / "generation_config.json").read_bytes())
    weights = Weights(originals / "model.safetensors")
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_stack(spec.encoder, weights, "model.encoder")
    _fill_linear(spec.encoder.conv1, weights, "model.encoder.conv1")
    _fill_linear(spec.encoder.conv2, weights, "model.encoder.conv2")
    _fill_stack(spec.decoder, weights, "model.decoder")
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]

    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.register_vocabulary(_vocabulary(originals / "tokenizer.json", config["vocab_size"]))
    spec.validate()
    spec.optimize("int8")
    spec.save(str(converted))
    shutil.copyfile(originals / "tokenizer.json", converted / "tokenizer.json")


def _vocabulary(path: Path, size: int) -> list[str]:
    tokenizer = json.loads(path.read_bytes())
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    # Some revisions leave out the timestamps, which end the vocabulary in steps of 20 ms.
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]


def _fill_stack(stack: Any, weights: Weights, prefix: str) -> None:
    stack.position_encodings.encodings = weights[f"{prefix}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{prefix}.layer_norm")
    for number, layer in enumerate(stack.layer):
        here = f"{prefix}.layers.{number}"
        _fill_attention(layer.self_attention, weights, f"{here}.self_attn", [["q", "k", "v"], ["out"]])
        if f"{here}.encoder_attn.q_proj.weight" in weights:
            _fill_attention(layer.attention, weights, f"{here}.encoder_attn", [["q"], ["k", "v"], ["out"]])
        _fill_norm(layer.ffn.layer_norm, weights, f"{here}.final_layer_norm")
        _fill_linear(layer.ffn.linear_0, weights, f"{here}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{here}.fc2")


def _fill_attention(attention: Any, weights: Weights, prefix: str, groups: list[list[str]]) -> None:
    """CTranslate2 joins the projections that read the same input; `groups` says which those are."""
    _fill_norm(attention.layer_norm, weights, f"{prefix}_layer_norm")
    for linear, group in zip(attention.linear, groups, strict=True):
        _fill_linear(linear, weights, *(f"{prefix}.{part}_proj" for part in group))


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    matrices = [weights[f"{name}.weight"] for name in names]
    linear.weight = np.concatenate(matrices)
    # Whisper's key projections have no bias.
    linear.bias = np.concatenate(
        [
            weights[f"{name}.bias"] if f"{name}.bias" in weights else np.zeros(len(matrix), np.float32)
            for name, matrix in zip(names, matrices, strict=True)
        ]
    )


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma = weights[f"{name}.weight"]
    norm.beta = weights[f"{name}.bias"]
