// RUN: %exits 1 hlo-opt %s 2>&1 | FileCheck %s

// Ops are verified outside functions too, or what is printed for them would not read back.
"new.global"() ({
^bb0(%x: tensor<f32>):
  // CHECK: globals.mlir:[[@LINE+1]]:9: `stablehlo.abs` expects 1 operand
  %0 = "stablehlo.abs"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
}) : () -> ()

// CHECK: globals.mlir:[[@LINE+1]]:7: `sdy.mesh` gives (), but is written to give (tensor<f32>)
%1 = "sdy.mesh"() <{mesh = #sdy.mesh<["x"=2]>, sym_name = "mesh"}> : () -> tensor<f32>
