"""How much of the processor and the memory this process may really use."""

import math
import re
import subprocess
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

_QUICK_SHARE = 0.7  # of the best core's capacity, as Arm machines state it


def quick_cores_on_linux(allowed: Collection[int], root: Path = Path("/")) -> int:
    """Physical ones, less the efficiency cores, for which the others would wait. 0 if unknown."""
    folder = root / "sys/devices/system/cpu"
    quick = _numbers_in(_read(root / "sys/devices/cpu_core/cpus")) & {*allowed} or {*allowed}
    capacity = {cpu: _number(_read(folder / f"cpu{cpu}/cpu_capacity")) for cpu in quick}
    least = _QUICK_SHARE * max(capacity.values())
    siblings = (
        _read(folder / f"cpu{cpu}/topology/thread_siblings_list")
        for cpu in quick
        if capacity[cpu] >= least
    )
    return len(set(filter(None, siblings)))


def quick_cores_on_macos() -> int:
    with suppress(OSError, subprocess.SubprocessError):
        listed = subprocess.run(
            ["/usr/sbin/sysctl", "hw"], capture_output=True, text=True, errors="replace", timeout=2
        )
        return quick_cores_in_sysctl(listed.stdout)
    return 0


def quick_cores_in_sysctl(listing: str) -> int:
    """A level's name tells its kind: an M5 Pro has "Super" cores, and then "Performance" ones."""
    counts = dict(re.findall(r"^hw\.perflevel(\d+)\.physicalcpu: (\d+)$", listing, re.M))
    names = dict(re.findall(r"^hw\.perflevel(\d+)\.name: (.*)$", listing, re.M))
    quick = (at for at in counts if at == "0" or names.get(at, "Efficiency") != "Efficiency")
    return sum(int(counts[at]) for at in quick)


def quota(root: Path = Path("/")) -> tuple[float, float]:
    """The cores' worth of time, and the bytes, that a container or a service is held to."""
    cores = memory = math.inf
    for group in _control_groups(root):
        older = f"{_read(group / 'cpu.cfs_quota_us')} {_read(group / 'cpu.cfs_period_us')}"
        time, _, period = (_read(group / "cpu.max") or older).partition(" ")
        if _number(time) and _number(period):
            cores = min(cores, int(time) / int(period))
        limit = _read(group / "memory.max") or _read(group / "memory.limit_in_bytes")
        memory = min(memory, _number(limit) or math.inf)
    return cores, memory


def _control_groups(root: Path) -> Iterator[Path]:
    """Ours and all above it, whose limits bind it too."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, own = line.split(":", 2)
        group = Path(own.lstrip("/"))
        for each in (group, *group.parents):
            yield root / "sys/fs/cgroup" / controllers / each


def _numbers_in(ranges: str) -> set[int]:
    """As in 0-3,8."""
    ends = (each.split("-") for each in ranges.split(",") if each)
    return {cpu for each in ends for cpu in range(int(each[0]), int(each[-1]) + 1)}


def _number(text: str) -> int:
    return int(text) if text.strip().isdecimal() else 0


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
