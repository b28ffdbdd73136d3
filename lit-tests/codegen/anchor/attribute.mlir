// RUN: hlo-opt %s -O --passes=fuse --validate > %t
// RUN: FileCheck %s --implicit-check-not=@unused --implicit-check-not=cosine < %t
// RUN: hlo-opt %s --passes=fuse | FileCheck %s --implicit-check-not=@unused --implicit-check-not=cosine
// RUN: hlo-run %t --device=cpu --no-fallback --random-inputs --compare=interp
// RUN: %sim hlo-run %t --device=cuda --no-fallback --random-inputs --compare=interp

!t = tensor<4x4xf32>

// Each call has its own fusions, in a loop too. What lies between two calls is the output fusion of the first.
// CHECK-LABEL: @main(
// CHECK: call @layer_input_
// CHECK-NEXT: call @layer_input_
// CHECK-NEXT: call @layer(
// CHECK-NEXT: call @layer_output_
// CHECK-NEXT: call @layer_input_
// CHECK-NEXT: call @layer_input_
// CHECK-NEXT: call @layer(
// CHECK-NEXT: call @layer_output_
// CHECK: stablehlo.while
// CHECK: call @layer_input_
// CHECK-NEXT: call @layer_input_
// CHECK-NEXT: call @layer(
// CHECK-NEXT: call @layer_output_
func.func @main(%x: !t, %w: !t, %rounds: tensor<i32>) -> !t {
  %turned = stablehlo.transpose %w, dims = [1, 0] : (!t) -> !t
  %0 = call @layer(%x, %turned) : (!t, !t) -> !t
  %1 = stablehlo.tanh %0 : !t
  %2 = call @layer(%1, %turned) : (!t, !t) -> !t
  %3 = stablehlo.add %2, %1 : !t
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %4:2 = stablehlo.while(%i = %zero, %state = %3) : tensor<i32>, !t
  cond {
    %three = stablehlo.constant dense<3> : tensor<i32>
    %last = stablehlo.and %rounds, %three : tensor<i32>
    %more = stablehlo.compare LE, %i, %last : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %product = func.call @layer(%state, %turned) : (!t, !t) -> !t
    %next = stablehlo.add %i, %one : tensor<i32>
    %bent = stablehlo.sine %product : !t
    stablehlo.return %next, %bent : tensor<i32>, !t
  }
  // An anchor that nothing uses goes, with what feeds it.
  %5 = stablehlo.cosine %x : !t
  %6 = call @unused(%5) : (!t) -> !t
  return %4#1 : !t
}

// An effect keeps its place between the anchors.
// CHECK-LABEL: @with_effect(
// CHECK: call @layer(
// CHECK: call @layer_output_
// CHECK: check.expect_eq
// CHECK: call @layer(
func.func @with_effect(%x: !t) -> !t {
  %0 = call @layer(%x, %x) : (!t, !t) -> !t
  %1 = stablehlo.abs %0 : !t
  check.expect_eq %1, %1 : !t
  %2 = call @layer(%1, %x) : (!t, !t) -> !t
  return %2 : !t
}

func.func private @layer(%x: !t, %w: !t) -> !t attributes {hlo.fusible} {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (!t, !t) -> !t
  return %0 : !t
}

func.func private @unused(%x: !t) -> !t attributes {hlo.fusible} {
  %0 = stablehlo.negate %x : !t
  return %0 : !t
}
