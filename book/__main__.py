"""``python book`` builds the site in ``build/book``. It is ``make book`` without make."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from downloads import offer
from frames import draw_missing
from hatchling.builders.wheel import WheelBuilder
from sphinx.cmd.build import build_main

from mlfound_utils.runner.catalogue import select

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
SITE, MATHJAX = BUILD / "book", BUILD / "mathjax/tex-svg-full.js"


def fetch_mathjax() -> None:
    """A local copy, so that the book can be read offline."""
    if not (npm := shutil.which("npm")):
        sys.exit("The first build fetches MathJax with npm. Install Node.js, which includes it.")
    MATHJAX.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([npm, "pack", "--silent", "mathjax@3.2.2"], cwd=MATHJAX.parent, check=True)
    with tarfile.open(MATHJAX.with_name("mathjax-3.2.2.tgz")) as archive:
        MATHJAX.write_bytes(archive.extractfile(f"package/es5/{MATHJAX.name}").read())


def add_package() -> None:
    """The package and its lock, for a reader who has only the site."""
    folder = SITE / "downloads"
    list(WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"]))
    offer(SITE, "requirements.txt", (ROOT / "requirements.txt").read_text(encoding="utf-8"))


def main() -> None:
    if not MATHJAX.exists():
        fetch_mathjax()
    draw_missing(select([]))
    if SITE.exists():
        shutil.rmtree(SITE)
    add_package()
    folders = ["-c", ROOT / "book", "-d", BUILD / "doctrees", ROOT, SITE]
    if status := build_main(["-q", "-W", "--keep-going", "-E", *map(str, folders)]):
        sys.exit(status)
    shutil.copy(SITE / "README.html", SITE / "index.html")
    # Megabytes that only serve to debug the theme.
    for source_map in SITE.glob("_static/**/*.map"):
        source_map.unlink()
    print("Open", SITE / "index.html")


if __name__ == "__main__":
    main()
