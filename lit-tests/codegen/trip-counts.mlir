// RUN: hlo-opt %s --emit=plan | FileCheck %s
// RUN: hlo-opt %s --passes=fuse | hlo-opt --emit=plan | FileCheck %s
// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp
// RUN: %sim hlo-run %s --device=cuda --random-inputs --compare=interp

// Totals count 3 rounds of 5, and a kernel's own figures are those of one launch.
// CHECK: "kernels": [
// CHECK: "blocks": {{[0-9]+}},
// CHECK-NEXT: "bytes": {{[0-9]+}},
// CHECK-NEXT: "estimated_s": {{[0-9.e-]+}},
// CHECK: "launches": 15,
// CHECK: {{^}}  "matmul_flops": 62914560,
func.func @main(%x: tensor<128x128xf32>) -> tensor<128x128xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %three = stablehlo.constant dense<3> : tensor<i32>
  %five = stablehlo.constant dense<5> : tensor<i32>
  %0:2 = stablehlo.while(%i = %zero, %a = %x) : tensor<i32>, tensor<128x128xf32>
  cond {
    %more = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %1:2 = stablehlo.while(%j = %five, %b = %a) : tensor<i32>, tensor<128x128xf32>
    cond {
      %more = stablehlo.compare GT, %j, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %next = stablehlo.subtract %j, %one : tensor<i32>
      %2 = stablehlo.dot_general %b, %x, contracting_dims = [1] x [0] : (tensor<128x128xf32>, tensor<128x128xf32>) -> tensor<128x128xf32>
      stablehlo.return %next, %2 : tensor<i32>, tensor<128x128xf32>
    }
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %1#1 : tensor<i32>, tensor<128x128xf32>
  }
  return %0#1 : tensor<128x128xf32>
}
