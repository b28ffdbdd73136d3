// The bytes that the plan gives for each kernel are those that it loads and stores.
// DEFINE: %{check} = hlo-opt -O %t.mlir --emit=plan -o %t.json \
// DEFINE:   && %sim PTX_SIM_COUNTERS=1 hlo-run %t.mlir --device=cuda --random-inputs -o /dev/null 2> %t.counters \
// DEFINE:   && python3 %S/Inputs/check_plan.py bytes %t.json %t.counters
// RUN: sed -n '/^func.func @rows/,/^}/p' %s | sed 's/@rows/@main/' > %t.mlir && %{check}
// RUN: sed -n '/^func.func @odd_rows/,/^}/p' %s | sed 's/@odd_rows/@main/' > %t.mlir && %{check}
// RUN: sed -n '/^func.func @middle_axis/,/^}/p' %s | sed 's/@middle_axis/@main/' > %t.mlir && %{check}
// RUN: sed -n '/^func.func @everything/,/^}/p' %s | sed 's/@everything/@main/' > %t.mlir && %{check}
// RUN: sed -n '/^func.func @columns/,/^}/p' %s | sed 's/@columns/@main/' > %t.mlir && %{check}
// RUN: sed -n '/^func.func @half/,/^}/p' %s | sed 's/@half/@main/' > %t.mlir && %{check}

func.func @rows(%x: tensor<256x1024xf32>) -> tensor<256x1024xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<256x1024xf32>, tensor<f32>) -> tensor<256xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<256xf32>) -> tensor<256x1024xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<256x1024xf32>
  return %1 : tensor<256x1024xf32>
}

func.func @odd_rows(%x: tensor<259x1001xf32>) -> tensor<259x1001xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<259x1001xf32>, tensor<f32>) -> tensor<259xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<259xf32>) -> tensor<259x1001xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<259x1001xf32>
  return %1 : tensor<259x1001xf32>
}

func.func @middle_axis(%x: tensor<64x48x64xf32>) -> tensor<64x48x64xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<64x48x64xf32>, tensor<f32>) -> tensor<64x64xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0, 2] : (tensor<64x64xf32>) -> tensor<64x48x64xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<64x48x64xf32>
  return %1 : tensor<64x48x64xf32>
}

func.func @everything(%x: tensor<1024x1024xf32>) -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0, 1]
    : (tensor<1024x1024xf32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func @columns(%x: tensor<32768x32xf32>) -> tensor<32xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<32768x32xf32>, tensor<f32>) -> tensor<32xf32>
  return %0 : tensor<32xf32>
}

func.func @half(%x: tensor<512x1024xf32>) -> tensor<512x256xf32> {
  %0 = stablehlo.slice %x [0:512, 256:768] : (tensor<512x1024xf32>) -> tensor<512x512xf32>
  %1 = stablehlo.slice %0 [0:256, 0:512] : (tensor<512x512xf32>) -> tensor<256x512xf32>
  %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<256x512xf32>) -> tensor<512x256xf32>
  return %2 : tensor<512x256xf32>
}
