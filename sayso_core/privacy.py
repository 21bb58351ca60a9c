"""Importing this turns off the libraries' telemetry. Each package that loads a model does so first of all."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime would keep a device id, and report to its maker.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
