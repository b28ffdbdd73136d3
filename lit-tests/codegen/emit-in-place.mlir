// RUN: hlo-opt %s -O --emit=ptx | grep -oP '\.entry \K[^(]+' | sort > %t
// RUN: %sim PTX_SIM_COUNTERS=1 hlo-run %s --device=cuda --random-inputs 2>&1 | grep -oP 'launch \K\S+' | sort -u | diff - %t
// RUN: grep '$_over0' %t

// The PTX has just the kernels that run, and so the one that updates a donated argument in place.
func.func @main(%x: tensor<2048xf32> {jax.buffer_donor = true}, %new: tensor<4xf32>, %at: tensor<i32>) -> tensor<2048xf32> {
  %0 = stablehlo.dynamic_update_slice %x, %new, %at : (tensor<2048xf32>, tensor<4xf32>, tensor<i32>) -> tensor<2048xf32>
  return %0 : tensor<2048xf32>
}
