"""Which local models exist, where each comes from and where it is kept.

Imports only the standard library, so that commands can ask before the `local` extra is installed.
"""

import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from policy.errors import InvalidInputError

DEFAULTS = {
    "stt": "whisper-base",
    "llm": "smollm2-1.7b",
    "tts": "en_US-ljspeech-medium",
    "embeddings": "all-MiniLM-L6-v2",
}
# The default embedder knows only English. This one is a download twenty times the size, and eight times as slow.
MULTILINGUAL_EMBEDDER = "paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Source:
    """Files on the Hugging Face hub that a model is made from."""

    repository: str
    files: tuple[str, ...]
    # The commit that was tested. A hub that does not have it is asked for its main branch.
    revision: str
    # How chat weights are stored after conversion; a name of `gguf.GGMLQuantizationType`.
    quantisation: str = ""


_WHISPER = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
_SMOLLM = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")

_SOURCES = {
    "stt": {
        "whisper-tiny": Source("openai/whisper-tiny", _WHISPER, "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"),
        "whisper-base": Source("openai/whisper-base", _WHISPER, "e37978b90ca9030d5170a5c07aadb050351a65bb"),
        "whisper-small": Source("openai/whisper-small", _WHISPER, "973afd24965f72e36ca33b3055d56a652f456b4d"),
    },
    "llm": {
        "smollm2-135m": Source(
            "HuggingFaceTB/SmolLM2-135M-Instruct",
            _SMOLLM,
            "12fd25f77366fa6b3b4b768ec3050bf629380bac",
            quantisation="Q8_0",
        ),
        "smollm2-360m": Source(
            "HuggingFaceTB/SmolLM2-360M-Instruct",
            _SMOLLM,
            "a10cc1512eabd3dde888204e902eca88bddb4951",
            quantisation="Q8_0",
        ),
        "smollm2-1.7b": Source(
            "HuggingFaceTB/SmolLM2-1.7B-Instruct",
            _SMOLLM,
            "31b70e2e869a7173562077fd711b654946d38674",
            quantisation="Q4_0",
        ),
        "smollm3-3b": Source(
            "HuggingFaceTB/SmolLM3-3B",
            (
                *("config.json", "chat_template.jinja", "tokenizer.json"),
                *("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
            ),
            "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
            quantisation="Q4_0",
        ),
    },
    "tts": {},
    "embeddings": {
        "all-MiniLM-L6-v2": Source(
            "Xenova/all-MiniLM-L6-v2",
            ("tokenizer.json", "onnx/model_quantized.onnx"),
            "751bff37182d3f1213fa05d7196b954e230abad9",
        ),
        MULTILINGUAL_EMBEDDER: Source(
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            ("config.json", "tokenizer.json", "model.safetensors"),
            "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        ),
    },
}

_VOICE = re.compile(
    r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<name>\w+)-(?P<quality>x_low|low|medium|high)"
)
_VOICES_REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"

_OPEN_CHOICES = {
    "llm": "the absolute path of a .gguf file",
    "tts": f"a voice of rhasspy/piper-voices, such as {DEFAULTS['tts']}",
}

_VOICE_EXTRA = ("onnxruntime", "piper")
_LOCAL_EXTRA = (*_VOICE_EXTRA, "ctranslate2", "faster_whisper", "gguf", "tokenizers", "xllamacpp")


def has_libraries(stage: str) -> bool:
    """Whether the stage's models can be run: a voice with the `voice` extra, and the others with `local`."""
    return all(find_spec(module) for module in (_VOICE_EXTRA if stage == "tts" else _LOCAL_EXTRA))


def is_own_file(stage: str, model: str) -> bool:
    """Whether the name is the path of a model that the user brings, which is never downloaded."""
    return stage == "llm" and Path(model).is_absolute() and model.lower().endswith(".gguf")


def source(stage: str, model: str) -> Source:
    """Where a downloadable model comes from."""
    if stage not in _SOURCES:
        raise InvalidInputError(
            f"There is no stage called {stage!r}.", f"Choose one of: {', '.join(DEFAULTS)}."
        )
    if model in _SOURCES[stage]:
        return _SOURCES[stage][model]
    if stage == "tts" and (voice := _VOICE.fullmatch(model)):
        stem = "/".join((*voice.group("language", "locale", "name", "quality"), model))
        return Source("rhasspy/piper-voices", (f"{stem}.onnx.json", f"{stem}.onnx"), _VOICES_REVISION)
    choices = [*_SOURCES[stage], *([_OPEN_CHOICES[stage]] if stage in _OPEN_CHOICES else [])]
    raise InvalidInputError(
        f"There is no local {stage} model called {model!r}.", f"Choose from: {', '.join(choices)}."
    )


def check(stage: str, model: str) -> None:
    """Refuse a name that is not a local model of this stage."""
    if not is_own_file(stage, model):
        source(stage, model)


def location(cache: Path, stage: str, model: str) -> Path:
    """The model's folder in the cache, or the user's own file."""
    check(stage, model)
    return Path(model) if is_own_file(stage, model) else cache / "models" / stage / model


def workplace(target: Path) -> Path:
    """Where the model that is to be in this folder is downloaded and converted."""
    return target.with_name(f".{target.name}.partial")


def offered(stage: str) -> list[str]:
    """Voices are too many to list."""
    return list(dict.fromkeys([*_SOURCES[stage], DEFAULTS[stage]]))


def is_installed(cache: Path, stage: str, model: str) -> bool:
    """Whether the model can be loaded. A folder gets its name only once it is complete."""
    path = location(cache, stage, model)
    return path.is_file() if is_own_file(stage, model) else path.is_dir()


def installed(cache: Path, stage: str) -> list[str]:
    """The names of the stage's models that are in the cache."""
    folders = (cache / "models" / stage).glob("[!.]*")
    return sorted(folder.name for folder in folders if folder.is_dir())
