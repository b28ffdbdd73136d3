// DEFINE: %{flags} = --random-inputs --no-fallback --compare=interp -o /dev/null
// RUN: hlo-run %s --device=cpu %{flags}
// RUN: %sim PTX_SIM_COUNTERS=1 hlo-run %s --device=cuda %{flags} 2>&1 | FileCheck %s --implicit-check-not='global_bytes={{[0-9][0-9][0-9][0-9][0-9][0-9]}}'
// RUN: hlo-run %s --device=cpu %{flags} --entry=still_needed
// RUN: %sim PTX_SIM_COUNTERS=1 hlo-run %s --device=cuda %{flags} --entry=still_needed 2>&1 | FileCheck %s --check-prefix=KEPT

// No round moves a whole matrix: one row of %rows comes from the row before it, and %counts takes a scatter of its own elements.
// All 93 together move less than four rounds would otherwise.
// CHECK: launch hlo_$_loop_0
// CHECK: agrees with interp
func.func @main(%x: tensor<90x37xf32>, %y: tensor<4000xi32>, %places: tensor<5x1xi32>) -> (tensor<90x37xf32>, tensor<4000xi32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0:3 = stablehlo.while(%i = %zero, %rows = %x, %counts = %y) : tensor<i32>, tensor<90x37xf32>, tensor<4000xi32>
  cond {
    // The last rounds are out of bounds, so they read and write the same row.
    %end = stablehlo.constant dense<93> : tensor<i32>
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %row = stablehlo.dynamic_slice %rows, %i, %zero, sizes = [1, 37] : (tensor<90x37xf32>, tensor<i32>, tensor<i32>) -> tensor<1x37xf32>
    %turned = stablehlo.reverse %row, dims = [1] : tensor<1x37xf32>
    %1 = stablehlo.dynamic_update_slice %rows, %turned, %next, %zero : (tensor<90x37xf32>, tensor<1x37xf32>, tensor<i32>, tensor<i32>) -> tensor<90x37xf32>
    %steps = stablehlo.dynamic_slice %counts, %i, sizes = [5] : (tensor<4000xi32>, tensor<i32>) -> tensor<5xi32>
    %2 = "stablehlo.scatter"(%counts, %places, %steps) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
    ^bb0(%old: tensor<i32>, %step: tensor<i32>):
      %sum = stablehlo.add %old, %step : tensor<i32>
      stablehlo.return %sum : tensor<i32>
    }) : (tensor<4000xi32>, tensor<5x1xi32>, tensor<5xi32>) -> tensor<4000xi32>
    stablehlo.return %next, %1, %2 : tensor<i32>, tensor<90x37xf32>, tensor<4000xi32>
  }
  return %0#1, %0#2 : tensor<90x37xf32>, tensor<4000xi32>
}

// Neither an input nor a value that is read later is overwritten.
// KEPT-NOT: $_over
// KEPT: agrees with interp
func.func @still_needed(%x: tensor<2000xf32>, %part: tensor<3xf32>, %at: tensor<i32>) -> (tensor<2000xf32>, tensor<2000xf32>) {
  %0 = stablehlo.dynamic_update_slice %x, %part, %at : (tensor<2000xf32>, tensor<3xf32>, tensor<i32>) -> tensor<2000xf32>
  %1 = stablehlo.optimization_barrier %0 : tensor<2000xf32>
  %negated = stablehlo.negate %part : tensor<3xf32>
  %2 = stablehlo.dynamic_update_slice %1, %negated, %at : (tensor<2000xf32>, tensor<3xf32>, tensor<i32>) -> tensor<2000xf32>
  return %1, %2 : tensor<2000xf32>, tensor<2000xf32>
}
