// RUN: %exits 1 hlo-run %s --device=cpu 2>&1 | FileCheck %s
// RUN: %exits 124 timeout --signal=INT 1 hlo-run %s --device=cpu --entry=endless

// A step that a loop's kernel hands back can end it, and so can Ctrl-C.
// CHECK: the counter is 1000
func.func @main() -> tensor<i32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.while(%i = %zero) : tensor<i32> cond {
    %more = stablehlo.compare GE, %i, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %end = stablehlo.constant dense<1000> : tensor<i32>
    %holds = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.custom_call @shape_assertion(%holds, %i) {error_message = "the counter is {0}", has_side_effect = true} : (tensor<i1>, tensor<i32>) -> ()
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next : tensor<i32>
  }
  return %0 : tensor<i32>
}

func.func @endless() -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.while(%x = %zero) : tensor<f32> cond {
    %more = stablehlo.compare GE, %x, %zero : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.cosine %x : tensor<f32>
    stablehlo.return %next : tensor<f32>
  }
  return %0 : tensor<f32>
}
