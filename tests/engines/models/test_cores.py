import math

import pytest

from sonia_tui.engines.models import machine
from sonia_tui.engines.models.cores import quick_cores_in_sysctl, quick_cores_on_linux, quota

CPU = "sys/devices/system/cpu/cpu"


@pytest.fixture
def system(tmp_path):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return tmp_path

    return write


def cores(*siblings):
    return {f"{CPU}{n}/topology/thread_siblings_list": each for n, each in enumerate(siblings)}


@pytest.mark.parametrize(("allowed", "count"), [(range(8), 2), ((0, 1), 1), ((4, 5, 6), 3)])
def test_intels_efficiency_cores_count_only_where_no_other_is_allowed(system, allowed, count):
    root = system(
        cores("0-1", "0-1", "2-3", "2-3", 4, 5, 6, 7) | {"sys/devices/cpu_core/cpus": "0-3"}
    )
    assert quick_cores_on_linux(allowed, root) == count


def test_arms_little_cores_do_not_count(system):
    sizes = {f"{CPU}{n}/cpu_capacity": size for n, size in enumerate((400, 400, 870, 870, 1024))}
    assert quick_cores_on_linux(range(5), system(cores(*range(5)) | sizes)) == 3


@pytest.mark.parametrize(
    ("own", "limits", "expected"),
    [
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, (math.inf, math.inf)),
        (
            "0::/a/b",
            {"a/cpu.max": "150000 100000", "a/b/cpu.max": "400000 100000"},
            (1.5, math.inf),
        ),
        ("0::/", {"memory.max": 4 * 10**9}, (math.inf, 4 * 10**9)),
        (
            "3:cpu,cpuacct:/docker/1",
            {"cpu,cpuacct/cpu.cfs_quota_us": 200_000, "cpu,cpuacct/cpu.cfs_period_us": 100_000},
            (2, math.inf),
        ),
    ],
)
def test_a_control_groups_limits_are_found(system, own, limits, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in limits.items()}
    assert quota(system(files | {"proc/self/cgroup": own})) == expected


def test_the_machine_is_no_larger_than_its_quota(monkeypatch):
    monkeypatch.setattr(machine, "quota", lambda: (0.4, 10**9))
    assert machine.this_machine.__wrapped__() == machine.Machine(1, 1, 1)


@pytest.mark.parametrize(
    ("levels", "count"),
    [
        ({"Performance": 4, "Efficiency": 4}, 4),
        ({"Super": 4, "Efficiency": 6}, 4),
        ({"Super": 5, "Performance": 10}, 15),
        ({"Standard": 6}, 6),
        ({}, 0),
    ],
)
def test_all_of_a_macs_cores_count_but_its_efficiency_ones(levels, count):
    listing = "hw.ncpu: 8\n" + "".join(
        f"hw.perflevel{at}.physicalcpu: {cores}\nhw.perflevel{at}.physicalcpu_max: {cores}\n"
        f"hw.perflevel{at}.name: {name}\n"
        for at, (name, cores) in enumerate(levels.items())
    )
    assert quick_cores_in_sysctl(listing) == count
