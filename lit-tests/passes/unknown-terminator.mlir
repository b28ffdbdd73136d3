// RUN: hlo-opt %s --split-input-file -O --passes=physicalize,annotate-ranges,fuse,codegen 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=NOTE < %t
// RUN: %exits 1 hlo-opt %s --split-input-file --emit=ptx 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: %exits 1 hlo-opt %s --split-input-file -O --validate 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: sed '/^.. -----/,$d' %s | %exits 1 hlo-run --device=cpu 2>&1 | FileCheck %s --check-prefix=FIRST

// The operands of an unknown op need not be what its body gives, so the call is not folded. Dead code still goes.
// CHECK-NOT: stablehlo.abs
// CHECK: %[[RESULT:.*]] = call @callee
// CHECK-NEXT: return %[[RESULT]]
// CHECK: "new.return_negated"
// NOTE: `new.return_negated` ends this body
// ERROR: `new.return_negated` ends this body
// FIRST: `new.return_negated` ends this body
func.func @main() -> tensor<f32> {
  %one = stablehlo.constant dense<1.0> : tensor<f32>
  %dead = stablehlo.abs %one : tensor<f32>
  %0 = call @callee(%one) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func private @callee(%x: tensor<f32>) -> tensor<f32> {
  "new.return_negated"(%x) : (tensor<f32>) -> ()
}

// -----

// CHECK: %[[RESULT:.*]] = "stablehlo.case"
// CHECK-NEXT: "new.yield_negated"
// CHECK: return %[[RESULT]]
// NOTE: `new.yield_negated` ends this body
// ERROR: `new.yield_negated` ends this body
func.func @main(%index: tensor<i32>, %x: tensor<f32>) -> tensor<f32> {
  %0 = "stablehlo.case"(%index) ({
    "new.yield_negated"(%x) : (tensor<f32>) -> ()
  }) : (tensor<i32>) -> tensor<f32>
  return %0 : tensor<f32>
}
