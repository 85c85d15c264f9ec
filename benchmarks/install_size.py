"""Measures the base dependencies, installed with their bytecode: python -m benchmarks.install_size

It installs them into a temporary folder, so pip must reach a package index.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path


def megabytes(path: Path) -> float:
    """The size of a file, or of all the files in a folder, in millions of bytes."""
    return sum(each.stat().st_size for each in (path, *path.rglob("*")) if each.is_file()) / 1e6


def main() -> None:
    pyproject = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", scratch]
        subprocess.run([*install, *pyproject["project"]["dependencies"]], check=True)
        site = Path(scratch)
        sizes = sorted(((megabytes(path), path.name) for path in site.iterdir()), reverse=True)
        for size, name in sizes[:10]:
            print(f"{size:6.1f} MB  {name}")
        count = len(list(site.glob("*.dist-info")))
        print(f"{megabytes(site):6.1f} MB  in all, from {count} distributions")


if __name__ == "__main__":
    main()
