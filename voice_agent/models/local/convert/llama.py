"""SmolLM2 or SmolLM3 to a quantised GGUF file."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from voice_agent.models.local.convert.weights import Weights

# By the architecture, which Transformers and llama.cpp call the same.
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}


def convert(originals: Path, converted: Path, name: str, quantisation: str) -> None:
    config = json.loads((originals / "config.json").read_bytes())
    writer = gguf.GGUFWriter(converted / "model.gguf", config["model_type"])
    writer.add_name(name)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _add_shape(writer, config)
    _add_tokenizer(writer, config, originals)
    for part in sorted(originals.glob("*.safetensors")):
        _add_weights(writer, config, Weights(part), quantisation)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], originals: Path) -> None:
    tokenizer = json.loads((originals / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens]
    )
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    # The chat template writes the first token itself.
    writer.add_add_bos_token(False)
    if (template := originals / "chat_template.jinja").exists():
        writer.add_chat_template(template.read_text("utf-8"))
    else:
        writer.add_chat_template(
            json.loads((originals / "tokenizer_config.json").read_bytes())["chat_template"]
        )


def _add_weights(
    writer: gguf.GGUFWriter, config: dict[str, Any], weights: Weights, quantisation: str
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for original in weights.names():
        name = names.get_name(original, try_suffixes=(".weight",))
        if name is None:
            raise ValueError(f"{original} is not a tensor of the Llama architecture")
        values = weights[original]
        if values.ndim == 1:
            writer.add_tensor(name, values)
            continue
        if ".attn_q." in name:
            values = _pair_rotary_rows(values, config["num_attention_heads"])
        elif ".attn_k." in name:
            values = _pair_rotary_rows(values, config["num_key_value_heads"])
        # The embeddings are also the output layer, where four bits cost the most accuracy.
        kind = gguf.GGMLQuantizationType["Q8_0" if name == "token_embd.weight" else quantisation]
        writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)


def _pair_rotary_rows(values: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates a head's first half against its second; llama.cpp rotates neighbouring rows."""
    rows, columns = values.shape
    return values.reshape(heads, 2, -1, columns).transpose(0, 2, 1, 3).reshape(rows, columns)
