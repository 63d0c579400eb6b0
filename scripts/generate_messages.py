"""Compile proto/ into shared/rosewire_shared/v1, or into the folder given."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def generate(target: Path) -> None:
    protos = sorted((ROOT / "proto").rglob("*.proto"))
    services = [path for path in protos if re.search(r"^service ", path.read_text(), re.MULTILINE)]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}"]
    grpc_stubs = f"--plugin=protoc-gen-mypy_grpc={Path(sys.executable).with_name('protoc-gen-mypy_grpc')}"
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*protoc, f"--python_out={scratch}", f"--pyi_out={scratch}", *protos], check=True)
        if services:
            outputs = [f"--grpc_python_out={scratch}", f"--mypy_grpc_out=quiet:{scratch}"]
            subprocess.run([*protoc, grpc_stubs, *outputs, *services], check=True)
        for path in Path(scratch, "rosewire", "v1").iterdir():
            # The protobuf package is rosewire.v1, but its Python modules belong to the shared layer.
            code = path.read_text().replace("from rosewire.v1 import", "from rosewire_shared.v1 import")
            code = re.sub(r"(['\"])rosewire\.v1\.(\w+_pb2)", r"\1rosewire_shared.v1.\2", code)
            (target / path.name).write_text(code)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "shared" / "rosewire_shared" / "v1")
