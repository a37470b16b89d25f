"""Writes the reference, and the output that the guides show. Name guides, such as ``try``, to follow only those."""

import sys
import tempfile
from pathlib import Path

from tests.docs.guides import GUIDES, Shell, follow
from tests.docs.reference import pages
from tests.support import ROOT, STAMP

for name, text in pages().items():
    (ROOT / "docs/reference" / name).write_text(text)
for guide in GUIDES:
    if guide.stem in sys.argv[1:] or not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            guide.write_text(follow(guide.read_text(), Shell(Path(folder), STAMP)))
