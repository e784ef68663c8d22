"""Turn published safetensors weights into what the inference libraries load, without torch."""
