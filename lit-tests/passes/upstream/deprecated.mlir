// RUN: hlo-opt %s --stablehlo-legalize-deprecated-ops=fail-on-unused=false | FileCheck %s
// RUN: %exits 1 hlo-opt %s --stablehlo-legalize-deprecated-ops 2>&1 | grep 'stablehlo.rng.* is deprecated'
func.func @main(%x: tensor<2x3xf32>, %y: tensor<3xf32>, %low: tensor<f32>, %shape: tensor<1xi64>) -> (tensor<4x2xf32>, tensor<3x2xf32>, !stablehlo.token, tensor<3xf32>) {
  // CHECK: stablehlo.dot_general
  %0 = stablehlo.dot %x, %y : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  // CHECK: stablehlo.broadcast_in_dim
  %1 = stablehlo.broadcast %0, sizes = [4] : (tensor<2xf32>) -> tensor<4x2xf32>
  // CHECK-NOT: unary_einsum
  %2 = stablehlo.unary_einsum %x, config = "ab->ba" : (tensor<2x3xf32>) -> tensor<3x2xf32>
  // CHECK: stablehlo.after_all
  %3 = stablehlo.create_token : !stablehlo.token
  // CHECK: stablehlo.rng
  %4 = stablehlo.rng %low, %low, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<3xf32>
  // CHECK: stablehlo.all_reduce
  // CHECK: stablehlo.add
  %5 = "stablehlo.cross-replica-sum"(%4) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<3xf32>) -> tensor<3xf32>
  return %1, %2, %3, %5 : tensor<4x2xf32>, tensor<3x2xf32>, !stablehlo.token, tensor<3xf32>
}

// CHECK-LABEL: @sharded
// CHECK: stablehlo.dot_general {{.*}} {mhlo.sharding = "{replicated}"}
func.func @sharded(%x: tensor<?x3xf32>, %y: tensor<3xf32>) -> tensor<?xf32> {
  %0 = stablehlo.dot %x, %y {mhlo.sharding = "{replicated}"} : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
