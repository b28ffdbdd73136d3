// RUN: hlo-opt %s --emit=cost | FileCheck %s
// RUN: hlo-opt %s -O --fp=fast --emit=cost | FileCheck %s --check-prefix=BOTH
// RUN: hlo-opt %s -O --remarks -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: hlo-opt %s -O --why-not=contraction_order -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK

// The first product takes 2 * 500^3 FLOPs, and its function runs twice.
// CHECK: FLOPs bytes line
// CHECK-NEXT: 500 M 6.00 M model.py:12 stablehlo.dot_general
// CHECK-NEXT: 1.00 M 2.01 M {{.*}}cost.mlir:[[@LINE+9]] stablehlo.dot_general
// CHECK-NEXT: 501 M 8.01 M total

// BOTH: FLOPs before bytes before FLOPs after bytes after line
// BOTH-NEXT: 500 M 6.00 M 0 0 model.py:12

// REMARK: cost.mlir:[[@LINE+3]]:8: this would cost 1/{{[0-9]+}} under `--fp=fast`, by `contraction_order`
func.func private @apply(%a: tensor<500x500xf32>, %b: tensor<500x500xf32>, %v: tensor<500xf32>) -> tensor<500xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<500x500xf32>, tensor<500x500xf32>) -> tensor<500x500xf32> loc("model.py":12:3)
  %1 = stablehlo.dot_general %0, %v, contracting_dims = [1] x [0] : (tensor<500x500xf32>, tensor<500xf32>) -> tensor<500xf32>
  return %1 : tensor<500xf32>
}

func.func @main(%a: tensor<500x500xf32>, %b: tensor<500x500xf32>, %v: tensor<500xf32>) -> tensor<500xf32> {
  %0 = call @apply(%a, %b, %v) : (tensor<500x500xf32>, tensor<500x500xf32>, tensor<500xf32>) -> tensor<500xf32>
  %1 = call @apply(%b, %a, %0) : (tensor<500x500xf32>, tensor<500x500xf32>, tensor<500xf32>) -> tensor<500xf32>
  return %1 : tensor<500xf32>
}
