"""Build the site: ``python -m website [OUTPUT_DIRECTORY]``, by default into ``site/``."""

import sys
from pathlib import Path

from website.build import ROOT, build_site

output_directory = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "site"
build_site(output_directory)
print(f"Open {(output_directory / 'index.html').resolve().as_uri()}")
