// RUN: hlo-opt %s --stablehlo-convert-to-signless | tee %t | FileCheck %s
// CHECK: @main(%arg0: tensor<2xi8>) -> (tensor<i8>, tensor<2xf32>)
// CHECK: stablehlo.add {{.*}} : tensor<2xi8>
// CHECK: stablehlo.divide {{.*}} : tensor<2xui8>

// As unsigned numbers, these are 200 and 7.
// RUN: hlo-run %t --device=interp --input='dense<[-56, 7]> : tensor<2xi8>' | FileCheck %s --check-prefix=SAME
// SAME: dense<-56> : tensor<i8>
// SAME: dense<[4.000000e+00, 0.000000e+00]>
func.func @main(%x: tensor<2xui8>) -> (tensor<ui8>, tensor<2xf32>) {
  %c = stablehlo.constant dense<[101, 150]> : tensor<2xui8>
  %zero = stablehlo.constant dense<0> : tensor<ui8>
  %0 = stablehlo.add %x, %c : tensor<2xui8>
  %1 = stablehlo.divide %x, %0 : tensor<2xui8>
  %2 = stablehlo.convert %1 : (tensor<2xui8>) -> tensor<2xf32>
  %3 = stablehlo.reduce(%x init: %zero) applies stablehlo.maximum across dimensions = [0] : (tensor<2xui8>, tensor<ui8>) -> tensor<ui8>
  return %3, %2 : tensor<ui8>, tensor<2xf32>
}
