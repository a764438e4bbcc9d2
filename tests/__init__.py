"""Every test, benchmark and helper is in this package, and hands its environment to the app.

So none of them downloads the default library from Kiwix. One that needs a library names it.
"""

import os

os.environ["SONIA_LIBRARY"] = "none"
