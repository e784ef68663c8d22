import pytest

from voice_agent.runtime import resources

VERSION_2 = {
    "proc/self/cgroup": "0::/pod/container\n",
    "sys/fs/cgroup/pod/container/cpu.max": "max 100000\n",
    "sys/fs/cgroup/pod/container/memory.max": "max\n",
    "sys/fs/cgroup/pod/cpu.max": "50000 100000\n",
    "sys/fs/cgroup/pod/cpu.stat": "usage_usec 3000000\nuser_usec 1\n",
    "sys/fs/cgroup/pod/memory.max": "1000\n",
    "sys/fs/cgroup/pod/memory.current": "900\n",
    "sys/fs/cgroup/pod/memory.stat": "anon 600\ninactive_file 300\n",
}
# Docker names the host's path, and mounts that group at the top.
VERSION_1 = {
    "proc/self/cgroup": "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n1:name=systemd:/docker/abc\n",
    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000\n",
    "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/cpu/cpuacct.usage": "3000000000\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": "900\n",
    "sys/fs/cgroup/memory/memory.stat": "rss 600\ntotal_inactive_file 300\n",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize("files", [VERSION_2, VERSION_1])
def test_a_containers_quota_and_memory_limit_are_found(tmp_path, files):
    write(tmp_path, files)

    assert resources.processors(tmp_path)[1:] == [(0.5, 3)]
    assert resources.free_bytes(tmp_path) == 400


@pytest.mark.parametrize("files", [{}, VERSION_1 | {"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n"}])
def test_without_a_quota_there_is_only_the_machine(tmp_path, files):
    write(tmp_path, files)

    [machine] = resources.processors(tmp_path)
    assert machine.cores >= 1
