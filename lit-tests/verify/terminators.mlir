// RUN: %exits 1 hlo-opt %s -O 2>&1 | FileCheck %s

// What an unknown op would give back is not known, so it ends neither a function nor a region of a known op.
// CHECK: terminators.mlir:[[@LINE+1]]:19: this body does not end with a return
func.func private @function(%x: tensor<i32>) -> tensor<f32> {
  "new.exit"(%x) : (tensor<i32>) -> ()
}

func.func @branch(%index: tensor<i32>, %x: tensor<f32>) -> tensor<f32> {
  // CHECK: terminators.mlir:[[@LINE+1]]:9: this body does not end with a return
  %0 = "stablehlo.case"(%index) ({
    "new.yield_negated"(%x) : (tensor<f32>) -> ()
  }) : (tensor<i32>) -> tensor<f32>
  return %0 : tensor<f32>
}
