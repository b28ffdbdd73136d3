// RUN: split-file %s %t
// RUN: hlo-opt %t/call.mlir --passes=physicalize --remarks 2> %t/remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t/remarks
// RUN: %exits 1 hlo-opt %t/tuple.mlir --passes=physicalize 2>&1 | FileCheck %s --check-prefix=ERROR

//--- call.mlir
// Code that we cannot see may read the scales from the types, so it keeps them.
// CHECK: @main(%arg0: tensor<4xi8>) -> tensor<4xi8>
// CHECK-NEXT: stablehlo.bitcast_convert
// CHECK-NEXT: stablehlo.custom_call @vendor({{.*}}) : (tensor<4x!quant.uniform<i8:f32, 5.000000e-01>>) -> tensor<4x!quant
// CHECK-NEXT: stablehlo.bitcast_convert
// REMARK: `stablehlo.custom_call` keeps its quantized types
!q = tensor<4x!quant.uniform<i8:f32, 0.5>>
func.func @main(%x: !q) -> !q {
  %0 = stablehlo.custom_call @vendor(%x) : (!q) -> !q
  return %0 : !q
}

//--- tuple.mlir
// ERROR: `stablehlo.custom_call` may depend on the scales
// ERROR: tuple.mlir:5:
!pair = tuple<tensor<4x!quant.uniform<i8:f32, 0.5>>>
func.func @main(%x: !pair) {
  stablehlo.custom_call @vendor(%x) : (!pair) -> ()
  return
}
