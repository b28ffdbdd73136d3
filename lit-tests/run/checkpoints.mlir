// DEFINE: %{run} = hlo-run %s --device=interp
// DEFINE: %{sharded} = %testdata/tensors/sharded
// RUN: rm -rf %t && mkdir %t && cd %t

// The folder, the index and any shard each stand for the whole checkpoint, whose bf16 fits f32.
// RUN: %{run} --inputs=%{sharded} > expected
// RUN: FileCheck %s < expected
// RUN: %{run} --inputs=%{sharded}/model.safetensors.index.json | diff expected -
// RUN: %{run} --inputs=%{sharded}/model-00002-of-00002.safetensors | diff expected -
// RUN: %{run} --inputs=%{sharded}/model-00001-of-00002.safetensors \
// RUN:   --inputs=%{sharded}/model-00002-of-00002.safetensors | diff expected -
// CHECK: dense<1.000000e+00> : tensor<1xf32>
// CHECK-NEXT: dense<2.000000e+00> : tensor<1xf32>

// RUN: cp -r %{sharded} copy
// RUN: %exits 1 %{run} --inputs=copy -o copy/model-00002-of-00002.safetensors 2> errors
// RUN: rm copy/model-00002-of-00002.safetensors
// RUN: %exits 1 %{run} --inputs=copy 2>> errors
// RUN: %exits 1 %{run} --inputs=. 2>> errors
// RUN: %exits 1 %{run} --entry=twins --random-inputs --named-outputs -o twins.npz 2>> errors
// RUN: FileCheck %s --check-prefix=ERROR < errors
// ERROR: is the same file as the input copy/model-00002-of-00002.safetensors
// ERROR: cannot read copy/model-00002-of-00002.safetensors
// ERROR: the folder . has no .safetensors file
// ERROR: results 0 and 1 are both named `x`

// Named results go back in as the next step's arguments, in whatever order they came.
// RUN: %{run} --inputs=%{sharded} --named-outputs -o step.npz
// RUN: python3 -m zipfile -l step.npz | FileCheck %s --check-prefix=NAMES
// RUN: %{run} --inputs=step.npz --named-outputs -o step.safetensors
// RUN: %{run} --inputs=step.safetensors | diff expected -
// NAMES: result['head']['weight'].npy
// NAMES-NEXT: result['head']['bias'].npy
!t = tensor<1xf32>
func.func @main(%bias: !t loc("params['head']['bias']"), %weight: !t loc("params['head']['weight']"))
    -> (!t {jax.result_info = "result['head']['weight']"}, !t {jax.result_info = "result['head']['bias']"}) {
  return %weight, %bias : !t, !t
}

func.func @twins(%x: !t) -> (!t {jax.result_info = "x"}, !t {jax.result_info = "x"}) {
  return %x, %x : !t, !t
}

// RUN: %{run} --entry=nnx --inputs=%testdata/tensors/nnx.npz | FileCheck %s --check-prefix=NNX
// NNX: dense<[1.000000e+00, 2.000000e+00]>
// NNX-NEXT: dense<[3.000000e+00, 4.000000e+00]>
!pair = tensor<2xf32>
func.func @nnx(%bias: !pair loc("state['linear']['bias'].value"), %kernel: !pair loc("state['linear']['kernel'].value"))
    -> (!pair, !pair) {
  return %bias, %kernel : !pair, !pair
}
