"""Find the web forms that front real databases, and prove it by querying them."""

import time

__version__ = "0.1.0"

STARTED = time.monotonic() - time.process_time()
"""About when the process started, for a command whose deadline includes starting up."""
