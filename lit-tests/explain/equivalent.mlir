// RUN: hlo-opt %s -O --validate -o %t.same
// RUN: hlo-opt %s --equivalent-to=%t.same -o /dev/null

// Another target, other operands and another function after the call are all seen.
// RUN: sed s/my_kernel/other_kernel/ %s >%t && %exits 1 hlo-opt %s --equivalent-to=%t 2>&1 | FileCheck %s
// RUN: sed 's/(%%x, %%y)/(%%y, %%x)/' %s >%t && %exits 1 hlo-opt %s --equivalent-to=%t 2>&1 | FileCheck %s
// RUN: sed 's/negate %%1/abs %%1/' %s >%t && %exits 1 hlo-opt %s --equivalent-to=%t 2>&1 | FileCheck %s
// CHECK: `@main` differs in {{.*}}: in result 0,
// CHECK: input 0: dense<

// RUN: sed s/f32/f64/g %s >%t && %exits 1 hlo-opt %s --equivalent-to=%t 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: there it has the type (tensor<4xf64>, tensor<4xf64>) -> (tensor<4xf64>)

// The other module is an input, and so is never replaced.
// RUN: %exits 1 hlo-opt %s --equivalent-to=%t.same -o %t.same
func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @my_kernel(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.negate %0 : tensor<4xf32>
  %2 = stablehlo.negate %1 : tensor<4xf32>
  return %2 : tensor<4xf32>
}
