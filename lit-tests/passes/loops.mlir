// RUN: hlo-opt %s -O | FileCheck %s

// The sum is dead and the weights never change. Their square is made once, and its broadcast stays inside.
// CHECK-LABEL: @counted
// CHECK: stablehlo.multiply %arg1, %arg1
// CHECK: stablehlo.while{{.*}} : tensor<i32>, tensor<3x8192xf32>{{$}}
// CHECK-NOT: stablehlo.sine
// CHECK: stablehlo.broadcast_in_dim
func.func @counted(%x: tensor<3x8192xf32>, %weights: tensor<8192xf32>) -> tensor<3x8192xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:4 = stablehlo.while(%i = %zero, %dead = %x, %w = %weights, %y = %x) : tensor<i32>, tensor<3x8192xf32>, tensor<8192xf32>, tensor<3x8192xf32>
  cond {
    %five = stablehlo.constant dense<5> : tensor<i32>
    %more = stablehlo.compare LT, %i, %five : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %sine = stablehlo.sine %dead : tensor<3x8192xf32>
    %square = stablehlo.multiply %w, %w : tensor<8192xf32>
    %wide = stablehlo.broadcast_in_dim %square, dims = [1] : (tensor<8192xf32>) -> tensor<3x8192xf32>
    %z = stablehlo.add %y, %wide : tensor<3x8192xf32>
    stablehlo.return %next, %sine, %w, %z : tensor<i32>, tensor<3x8192xf32>, tensor<8192xf32>, tensor<3x8192xf32>
  }
  return %0#3 : tensor<3x8192xf32>
}

// This loop may not run, and its invariant work leaves it all the same. An effect keeps the state that it reads.
// CHECK-LABEL: @effect
// CHECK: stablehlo.sine
// CHECK: stablehlo.while{{.*}} : tensor<i32>, tensor<8192xf32>{{$}}
// CHECK: stablehlo.custom_call @log
func.func @effect(%x: tensor<8192xf32>, %start: tensor<i32>, %n: tensor<i32>) -> tensor<i32> {
  %0:2 = stablehlo.while(%i = %start, %y = %x) : tensor<i32>, tensor<8192xf32>
  cond {
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    stablehlo.custom_call @log(%y) {has_side_effect = true} : (tensor<8192xf32>) -> ()
    %next = stablehlo.add %i, %n : tensor<i32>
    %sine = stablehlo.sine %x : tensor<8192xf32>
    stablehlo.return %next, %sine : tensor<i32>, tensor<8192xf32>
  }
  return %0#0 : tensor<i32>
}

// The condition runs once even though the body never does.
// CHECK-LABEL: @effect_in_condition
// CHECK: stablehlo.custom_call @log
func.func @effect_in_condition(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.while(%y = %x) : tensor<f32>
  cond {
    stablehlo.custom_call @log(%y) {has_side_effect = true} : (tensor<f32>) -> ()
    %no = stablehlo.constant dense<false> : tensor<i1>
    stablehlo.return %no : tensor<i1>
  } do {
    stablehlo.return %y : tensor<f32>
  }
  return %0 : tensor<f32>
}

// Two pieces of state that trade places are not invariant.
// CHECK-LABEL: @swap
// CHECK: stablehlo.while{{.*}} : tensor<f32>, tensor<f32>{{$}}
func.func @swap(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %0:2 = stablehlo.while(%a = %x, %b = %y) : tensor<f32>, tensor<f32>
  cond {
    %more = stablehlo.compare LT, %a, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    stablehlo.return %b, %a : tensor<f32>, tensor<f32>
  }
  return %0#0 : tensor<f32>
}
