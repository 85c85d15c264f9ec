"""Training, and the only part of Redshank that imports torch."""

from importlib.util import find_spec

if not all(map(find_spec, ("onnx", "onnxscript", "torch", "transformers"))):
    raise ImportError(
        'Training needs the "train" extra. In a checkout: pip install -c constraints.txt ".[train]"'
    )
