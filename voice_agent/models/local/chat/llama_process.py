"""The child process that holds one chat model.

xllamacpp keeps the interpreter's lock for the seconds that loading takes, and llama.cpp aborts on some
damaged files. Neither may stop speech and transcription.

Reads one line of settings, prints its address, and lives until its input closes.
"""

import json
import os
import sys

import xllamacpp


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    params = xllamacpp.CommonParams()
    params.model.path = settings["file"]
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [settings["key"]]
    params.ui = params.endpoint_slots = False
    params.offline = True
    # Its warnings and errors quote the prompt.
    params.verbosity = -1
    params.n_parallel, params.kv_unified, params.n_ctx = 2, True, settings["context"]
    params.cache_idle_slots = False
    params.cache_ram_mib = 512
    # A cancelled request is noticed between batches.
    params.n_batch = params.n_ubatch = 64
    params.prefill_assistant = False
    params.fit_params = False
    if settings["saved_prompts"]:
        params.slot_save_path = settings["saved_prompts"] + os.sep
    for cpu in (params.cpuparams, params.cpuparams_batch):
        cpu.n_threads, cpu.poll = settings["threads"], 0
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
