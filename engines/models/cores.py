"""How much of the processor and the memory this process may really use."""

import math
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
        command = ["/usr/sbin/sysctl", "-n", "hw.perflevel0.physicalcpu"]
        return _number(subprocess.run(command, capture_output=True, text=True, timeout=2).stdout)
    return 0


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
