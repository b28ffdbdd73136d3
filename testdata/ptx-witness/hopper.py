"""Writes the `triton_*_tma*.ptx` witnesses beside this file. It needs Triton 3.9.0, and no GPU."""

# mypy: allow-untyped-decorators

import re
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource
from triton.experimental.gluon.language.nvidia import hopper
from triton.experimental.gluon.language.nvidia.hopper import mbarrier, tma


@triton.jit
def matmul(
    a: tl.tensor_descriptor, b: tl.tensor_descriptor, c: tl.tensor_descriptor, depth: tl.tensor, negates: tl.constexpr
) -> None:
    """C = A * B^T, or its negation, for which A passes through registers."""
    row, column = tl.program_id(0) * 64, tl.program_id(1) * 64
    total = tl.zeros((64, 64), tl.int32 if a.dtype == tl.int8 else tl.float32)
    for k in range(0, depth, a.block_shape[1]):
        left = a.load([row, k])
        if negates:
            left = -left
        total = tl.dot(left, b.load([column, k]).T, total, out_dtype=total.dtype)
    c.store([row, column], total.to(c.dtype))


@gluon.jit
def produce(
    a: tl.tensor_descriptor,
    b: tl.tensor_descriptor,
    lefts: gl.shared_memory_descriptor,
    rights: gl.shared_memory_descriptor,
    full: gl.shared_memory_descriptor,
    empty: gl.shared_memory_descriptor,
    depth: tl.tensor,
) -> None:
    for step in range(gl.cdiv(depth, 64)):
        stage = step % 2
        mbarrier.wait(empty.index(stage), (step // 2 & 1) ^ 1)
        mbarrier.expect(full.index(stage), a.block_type.nbytes + b.block_type.nbytes)
        tma.async_load(a, [gl.program_id(0) * 64, step * 64], full.index(stage), lefts.index(stage))
        tma.async_load(b, [step * 64, gl.program_id(1) * 64], full.index(stage), rights.index(stage))


@gluon.jit
def consume(
    c: tl.tensor_descriptor,
    lefts: gl.shared_memory_descriptor,
    rights: gl.shared_memory_descriptor,
    full: gl.shared_memory_descriptor,
    empty: gl.shared_memory_descriptor,
    depth: tl.tensor,
) -> None:
    total = gl.zeros((64, 64), gl.float32, gl.NVMMADistributedLayout([3, 0], [4, 1], [16, 64, 16]))
    for step in range(gl.cdiv(depth, 64)):
        stage = step % 2
        mbarrier.wait(full.index(stage), step // 2 & 1)
        total = hopper.warpgroup_mma(lefts.index(stage), rights.index(stage), total)
        mbarrier.arrive(empty.index(stage))
    tile = gl.allocate_shared_memory(c.dtype, [64, 64], c.layout)
    tile.store(total.to(c.dtype))
    hopper.fence_async_shared()
    tma.async_store(c, [gl.program_id(0) * 64, gl.program_id(1) * 64], tile)
    tma.store_wait(0)


@gluon.jit
def specialised(a: tl.tensor_descriptor, b: tl.tensor_descriptor, c: tl.tensor_descriptor, depth: tl.tensor) -> None:
    """C = A * B, with a producer warp and a consumer warpgroup."""
    lefts = gl.allocate_shared_memory(a.dtype, [2, 64, 64], a.layout)
    rights = gl.allocate_shared_memory(b.dtype, [2, 64, 64], b.layout)
    full = gl.allocate_shared_memory(gl.int64, [2, 1], mbarrier.MBarrierLayout())
    empty = gl.allocate_shared_memory(gl.int64, [2, 1], mbarrier.MBarrierLayout())
    for stage in gl.static_range(2):
        mbarrier.init(full.index(stage), count=1)
        mbarrier.init(empty.index(stage), count=1)
    gl.warp_specialize(
        [(consume, (c, lefts, rights, full, empty, depth)), (produce, (a, b, lefts, rights, full, empty, depth))],
        [1],
        [24],
    )


@gluon.jit
def multicast(source: tl.tensor_descriptor, out: tl.tensor) -> None:
    """Both blocks of a cluster receive one tile, and each stores half of its rows."""
    tile = gl.allocate_shared_memory(source.dtype, [32, 32], source.layout)
    full = mbarrier.allocate_mbarrier()
    mbarrier.init(full, count=1)
    mbarrier.expect(full, source.block_type.nbytes)
    tma.async_load(source, [gl.program_id(0) * 32, 0], full, tile, multicast=True)
    mbarrier.wait(full, 0)
    mbarrier.invalidate(full)
    layout: gl.constexpr = gl.BlockedLayout([1, 4], [4, 8], [4, 1], [1, 0], cga_layout=[[1, 0]])
    rows = gl.program_id(0) * 32 + gl.arange(0, 32, gl.SliceLayout(1, layout))
    gl.store(out + rows[:, None] * 32 + gl.arange(0, 32, gl.SliceLayout(0, layout))[None, :], tile.load(layout))


def write(name: str, source: ASTSource, **options: int) -> None:
    kernel = triton.compile(source, target=GPUTarget("cuda", 90, 32), options={"num_warps": 4, **options})
    ptx = re.sub(r"\.version .*", ".version 8.8", kernel.asm["ptx"].split("\t.file")[0])
    lines = (line.split("//")[0].rstrip() for line in ptx.splitlines())
    kept = [line for line in lines if line and not re.match(r"\s*\.loc|\$L__(tmp|func)", line)]
    Path(__file__).with_name(f"triton_{name}.ptx").write_text("\n".join(kept) + "\n")
    print(name, kernel.metadata.shared, kernel.metadata.tensordesc_meta)


def main() -> None:
    for name, left, right, result, depth in [
        ("bf16", "bf16", "bf16", "bf16", 64),
        ("fp8", "fp8e4nv", "fp8e5", "fp32", 64),
        ("int8", "i8", "i8", "i32", 32),
    ]:
        maps = {"a": f"{left}[64,{depth}]", "b": f"{right}[64,{depth}]", "c": f"{result}[64,64]"}
        signature = {key: f"tensordesc<{it}>" for key, it in maps.items()} | {"depth": "i32", "negates": "constexpr"}
        write(f"matmul_tma_{name}", ASTSource(matmul, signature, {"negates": name == "bf16"}), num_stages=3)
    signature = dict.fromkeys("abc", f"tensordesc<bf16[64,64],{gl.NVMMASharedLayout(128, 16)!r}>") | {"depth": "i32"}
    write("matmul_tma_specialised", GluonASTSource(specialised, signature), maxnreg=128)
    layout = gl.NVMMASharedLayout(128, 32, cga_layout=[[0, 0]])
    signature = {"source": f"tensordesc<fp32[32,32],{layout!r}>", "out": "*fp32"}
    write("copy_tma_multicast", GluonASTSource(multicast, signature), num_ctas=2)


if __name__ == "__main__":
    main()
