// RUN: hlo-opt %s | hlo-opt | FileCheck %s

// A field that is printed as its bits reads back.
// CHECK: rtol = 0x41F0000000000000 : f64, ulps = 0
func.func @main() attributes {test.accuracy = #stablehlo.result_accuracy<rtol = 4294967296.0, ulps = 0>} {
  return
}
