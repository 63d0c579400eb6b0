import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_generated_messages_are_those_of_the_protos(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "generate_messages.py", tmp_path], check=True)

    def descriptors(folder):
        """Only the descriptors, as the code around them changes with protoc's version."""
        return {
            path.name: [line for line in path.read_text().splitlines() if "AddSerializedFile" in line]
            for path in folder.glob("*_pb2.py")
        }

    assert descriptors(tmp_path) == descriptors(ROOT / "shared" / "rosewire_shared" / "v1") != {}
