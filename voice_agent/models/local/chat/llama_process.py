"""The child process that holds one chat model.

xllamacpp keeps the interpreter's lock for the seconds that loading takes, and llama.cpp aborts on some
damaged files. Neither may stop speech and transcription.

Reads one line of settings, prints its address and its kind of device, and lives until its input closes.
"""

import json
import os
import signal
import sys

import xllamacpp

from voice_agent.runtime import parent_death


def main() -> None:
    # The system's hang-up misses a process whose threads are still stopping when its parent is killed.
    parent_death.send_me(signal.SIGKILL)
    settings = json.loads(sys.stdin.readline())
    params = xllamacpp.CommonParams()
    params.model.path = settings["file"]
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [settings["key"]]
    params.ui = params.endpoint_slots = False
    params.offline = True
    # Its warnings and errors quote the prompt.
    params.verbosity = -1
    params.n_parallel, params.n_ctx = 2, settings["context"]
    # In one shared cache, each token also pays for the other slot's prompt. Two have to be of the same size.
    params.kv_unified = not settings["equal_slots"]
    params.cache_idle_slots = False
    params.cache_ram_mib = 512
    # A cancelled request is noticed between batches.
    params.n_batch = params.n_ubatch = 64
    kinds = xllamacpp.ggml_backend_dev_type
    cpu = {kinds.GGML_BACKEND_DEVICE_TYPE_CPU, kinds.GGML_BACKEND_DEVICE_TYPE_ACCEL}
    on_cpu = all(device["type"] in cpu for device in xllamacpp.get_device_info())
    if on_cpu and settings["equal_slots"]:
        params.n_batch = params.n_ubatch = 8 * settings["threads"]
        # Over a short context, a processor writes a fifth slower with it.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.prefill_assistant = False
    params.fit_params = False
    if settings["saved_prompts"]:
        params.slot_save_path = settings["saved_prompts"] + os.sep
    for pool in (params.cpuparams, params.cpuparams_batch):
        pool.n_threads, pool.poll = settings["threads"], 0
    server = xllamacpp.Server(params)
    print(server.listening_address, "cpu" if on_cpu else "gpu", flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
