"""Has upstream write the binary files of this folder from its texts. Needs JAX and FlatBuffers."""

import io
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax.interpreters import mlir
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

FOLDER = Path(__file__).parent


def parse(name: str) -> ir.Module:
    context = mlir.make_ir_context()
    context.allow_unregistered_dialects = True
    return ir.Module.parse((FOLDER / f"{name}.mlir").read_text(), context)


def layer(x: Any, weights: dict[str, Any]) -> Any:
    return {"y": jnp.tanh(jnp.negative(-x) @ weights["kernel"])}


for name, versions in [("portable", range(7)), ("dialects", [6])]:
    for container in versions:
        parse(name).operation.write_bytecode(written := io.BytesIO(), container)
        (FOLDER / f"{name}.v{container}.mlirbc").write_bytes(written.getvalue())
for version in ["0.9.0", "0.14.0", "1.0.0", "1.25.0"]:
    (FOLDER / f"portable.{version}.mlirbc").write_bytes(
        stablehlo.serialize_portable_artifact(parse("portable"), version)
    )

# Locations would name this machine's folders.
jax.config.update("jax_traceback_in_locations_limit", 0)
rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("batch, 3"), jnp.float32)
exported = jax.export.export(jax.jit(layer))(rows, {"kernel": jax.ShapeDtypeStruct((3, 2), jnp.float32)})
(FOLDER / "layer.jax").write_bytes(exported.serialize(vjp_order=1))
