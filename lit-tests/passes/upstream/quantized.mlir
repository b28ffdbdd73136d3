// RUN: hlo-opt %s --stablehlo-legalize-quantized-op-to-qdq --validate | tee %t | FileCheck %s
// CHECK-COUNT-2: stablehlo.uniform_dequantize
// CHECK-NEXT: stablehlo.add {{.*}} : tensor<4xf32>
// CHECK-NEXT: stablehlo.uniform_quantize
// RUN: hlo-opt %s -o %t.original
// RUN: hlo-opt %t --stablehlo-legalize-qdq-to-quantized-op --validate | diff %t.original -
// RUN: hlo-opt %s --stablehlo-legalize-quant-to-math | not grep quant
!fine = tensor<4x!quant.uniform<i8:f32, 0.25:3>>
!coarse = tensor<4x!quant.uniform<i8:f32, 0.5:-1>>
func.func @main(%x: !fine, %y: !coarse) -> !coarse {
  %0 = stablehlo.add %x, %y : (!fine, !coarse) -> !coarse
  return %0 : !coarse
}
