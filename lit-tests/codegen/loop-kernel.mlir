// RUN: hlo-opt %s --target=cpu --emit=llvm | FileCheck %s --check-prefix=HOST
// RUN: hlo-opt %s --target=cpu --emit=plan | FileCheck %s --check-prefix=PLAN
// RUN: hlo-opt %s --emit=plan | FileCheck %s --check-prefix=PLAN
// RUN: hlo-opt %s --emit=ptx -o %t.ptx && ptxas -arch=sm_90 %t.ptx -o /dev/null
// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp
// RUN: %sim PTX_SIM_COUNTERS=1 hlo-run %s --device=cuda --random-inputs --compare=interp 2>&1 | FileCheck %s --check-prefix=GPU

// A loop of small ops is one launch, whatever its condition, and on the host its state is in registers.
// PLAN: "inlined": [{{$}}
// PLAN: {{^}}  "launches": 1,
// HOST: define void @"hlo_$_loop_0"
// HOST-NOT: alloca [{{1|7}} x
// HOST: phi <{{[0-9]+}} x float>
// GPU: launch hlo_$_loop_0
// GPU-NOT: launch
// GPU: agrees with interp

// The sums take one warp and several, so their threads meet while the rest of the block waits.
func.func @main(%x: tensor<7xf32>, %wide: tensor<900xf32>, %narrow: tensor<12xf32>, %start: tensor<i32>) -> (tensor<7xf32>, tensor<i32>) {
  %0:2 = stablehlo.while(%state = %x, %i = %start) : tensor<7xf32>, tensor<i32> cond {
    %end = stablehlo.constant dense<20> : tensor<i32>
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %arm = stablehlo.and %i, %one : tensor<i32>
    %sum = "stablehlo.case"(%arm) ({
      %part = stablehlo.dynamic_slice %wide, %i, sizes = [800] : (tensor<900xf32>, tensor<i32>) -> tensor<800xf32>
      %total = stablehlo.reduce(%part init: %zero) applies stablehlo.maximum across dimensions = [0] : (tensor<800xf32>, tensor<f32>) -> tensor<f32>
      stablehlo.return %total : tensor<f32>
    }, {
      %part = stablehlo.dynamic_slice %narrow, %i, sizes = [8] : (tensor<12xf32>, tensor<i32>) -> tensor<8xf32>
      %total = stablehlo.reduce(%part init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<8xf32>, tensor<f32>) -> tensor<f32>
      stablehlo.return %total : tensor<f32>
    }) : (tensor<i32>) -> tensor<f32>
    %spread = stablehlo.broadcast_in_dim %sum, dims = [] : (tensor<f32>) -> tensor<7xf32>
    %new = stablehlo.subtract %spread, %state : tensor<7xf32>
    stablehlo.return %new, %next : tensor<7xf32>, tensor<i32>
  }
  return %0#0, %0#1 : tensor<7xf32>, tensor<i32>
}
