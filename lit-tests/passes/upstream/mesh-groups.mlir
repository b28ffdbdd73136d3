// RUN: hlo-opt %s --stablehlo-compatibility-expander=target=1.0.0 | FileCheck %s
// RUN: hlo-opt %s --stablehlo-compatibility-expander=target=1.16.0 | grep replica_group_mesh_axes
sdy.mesh @mesh = <["a"=2, "b"=3]>
// CHECK: replica_groups = dense<{{\[}}[0, 3], [1, 4], [2, 5]]>
func.func @main(%x: tensor<1xf32>) -> tensor<2xf32> {
  %0 = "stablehlo.all_gather"(%x) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "a">]>, use_global_device_ids}> : (tensor<1xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
