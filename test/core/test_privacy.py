import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize("package", ["llm_planner", "sayso_perception", "sayso_tools", "sayso_voice"])
def test_onnx_runtime_keeps_no_device_id(package, tmp_path):
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name and "XDG" not in name}
    code = f"import {package}, onnxruntime, os; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert subprocess.check_output([sys.executable, "-c", code], env=environment | {"HOME": str(tmp_path)}) == b"1\n"
    assert list(tmp_path.iterdir()) == []
