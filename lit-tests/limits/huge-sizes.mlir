// RUN: hlo-opt %s --split-input-file --verify-diagnostics -O --emit=plan | grep -c temp_bytes | grep -x 2
// RUN: hlo-opt %s --split-input-file --verify-diagnostics --emit=plan --target=cpu | grep -c temp_bytes | grep -x 2

// expected-error@+1 {{too many elements}}
func.func private @elements(tensor<4294967296x4294967296xi8>)

// -----

// The threads that take the odd elements have numbers past 2^32, and the operands have strides that large.
func.func @main(%x: tensor<2x2147483647x4xf32>, %y: tensor<5x4x2147483647xf32>) -> tensor<5x2x2147483647xf32> {
  %0 = stablehlo.einsum %x, %y, config = "ibk,jkb->jib"
    : (tensor<2x2147483647x4xf32>, tensor<5x4x2147483647xf32>) -> tensor<5x2x2147483647xf32>
  return %0 : tensor<5x2x2147483647xf32>
}

// -----

func.func @main(%x: tensor<4294967296xf32>, %start: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0]
    : (tensor<4294967296xf32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
