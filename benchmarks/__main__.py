"""Every speed ratio beside its peers. Each benchmark lets its contestants take turns."""

import argparse
import subprocess
import sys
from pathlib import Path

# Each peer has an environment of its own, because their requirements clash with ours and each other's.
_SERVING = "lightgbm httptools uvloop"
ENVIRONMENTS = {
    # OpenTelemetry's packages must be of one release, which pip does not find from MLServer's open ranges.
    "mlserver": "mlserver==1.7.1 mlserver-lightgbm==1.7.1 httptools opentelemetry-sdk==1.44.0 "
    "opentelemetry-instrumentation-fastapi==0.65b0 opentelemetry-instrumentation-grpc==0.65b0",
    "mlflow": f"mlflow==3.19.0 {_SERVING}",
    "bentoml": f"bentoml==1.4.40 {_SERVING}",
    "onnx": "onnxmltools lightgbm packaging",
    "mealpy": "mealpy scikit-learn",
    "df21": "deep-forest-py310 numpy<2.4",
    "sbert": "torch==2.13.0 sentence-transformers scikit-learn",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", type=Path, help="a folder for the peers; missing ones are installed")
    folder = parser.parse_args().environments.resolve()
    python = {name: folder / name / "bin/python" for name in ENVIRONMENTS}
    for name, requirements in ENVIRONMENTS.items():
        if not python[name].exists():
            subprocess.run([sys.executable, "-m", "venv", folder / name], check=True)
        # Each time, so that an install that broke off is completed.
        subprocess.run([python[name], "-m", "pip", "install", "--quiet", *requirements.split()], check=True)
    for benchmark, *arguments in (
        ("serving", folder),
        ("trees_speed", "--onnx-python", python["onnx"]),
        ("tuning_speed", python["mealpy"]),
        ("daee", "--df21-python", python["df21"]),
        ("social_speed", python["sbert"]),
        ("first_model",),
    ):
        print(f"\n## {benchmark}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{benchmark}", *arguments], check=True)


if __name__ == "__main__":
    main()
