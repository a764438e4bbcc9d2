from importlib.util import find_spec

import pytest

from sonia_tui.engines.duplex.requirements import EXTRA_MODULES
from tests.support.outside import unavailable


def need_mlx():
    """Call at the top of a test module, before its imports of MLX."""
    if not all(map(find_spec, EXTRA_MODULES)):
        try:
            unavailable("needs the extra `duplex`")
        except pytest.skip.Exception as skipped:
            pytest.skip(skipped.msg, allow_module_level=True)
