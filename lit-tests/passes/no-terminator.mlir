// RUN: hlo-opt %s --passes=physicalize,fuse --verify-each | FileCheck %s
// RUN: hlo-opt %s -O --passes=bmm-alpha,gemm-epilogue,fuse --verify-each -o %t

// The region of an unknown op may end with any op.

// CHECK-LABEL: @quantized
// CHECK: "new.make"() : () -> tensor<2x!quant.uniform<i8:f32, 5.000000e-01>>
func.func @quantized() {
  "new.scope"() ({
    %0 = "new.make"() : () -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  }) : () -> ()
  return
}

// CHECK-LABEL: @known_ops
// CHECK-COUNT-2: "new.scope"
func.func @known_ops(%x: tensor<2x2xf32>) {
  "new.scope"() ({
    %0 = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    %1 = stablehlo.negate %0 : tensor<2x2xf32>
    %2 = stablehlo.negate %1 : tensor<2x2xf32>
  }) : () -> ()
  "new.scope"() ({
    %0 = stablehlo.abs %x : tensor<2x2xf32>
    %1 = func.call @anchor(%0) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  }) : () -> ()
  return
}

func.func private @anchor(%x: tensor<2x2xf32>) -> tensor<2x2xf32> attributes {hlo.fusible} {
  "new.effect"() : () -> ()
  return %x : tensor<2x2xf32>
}
