"""Chat completions on llama.cpp, with tool calls also for models that were not trained to make them."""
