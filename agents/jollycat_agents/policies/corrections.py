"""Whether this process has met a policy that the first release played in another way.

A stored board must not reuse that release's games of such an entry. An entry that is code can build
its policy anywhere, so the policy itself reports here, and the entry's process passes the word on.
"""

import threading

_met = threading.Event()
note, noted = _met.set, _met.is_set
