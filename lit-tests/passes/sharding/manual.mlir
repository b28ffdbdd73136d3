// RUN: hlo-opt %s -O --validate | FileCheck %s
// RUN: hlo-run %s --device=interp --input='dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>' | FileCheck %s --check-prefix=VALUES
// RUN: hlo-run %s --device=cpu --input='dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>' | FileCheck %s --check-prefix=VALUES

// The first two sums differ only in their channels, and the third is over other devices.
// CHECK: sdy.manual_computation
// CHECK-NOT: stablehlo.negate
// CHECK-COUNT-2: stablehlo.all_reduce
// CHECK-NOT: stablehlo.all_reduce

// Twice each row's sum, each column's sum, and what each device gets from the one before it.
// VALUES: dense<{{\[\[}}6], [14]]>
// VALUES-NEXT: dense<{{\[\[}}4, 6]]>
// VALUES-NEXT: dense<{{\[\[}}0, 1], [2, 3]]>
module attributes {mhlo.num_partitions = 4 : i32} {
  sdy.mesh @mesh = <["a"=2, "b"=2]>
  func.func @main(%x: tensor<2x2xi32>) -> (tensor<2x1xi32>, tensor<1x2xi32>, tensor<2x2xi32>) {
    %0:3 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"a"}, {"b"}]>] out_shardings=[<@mesh, [{"a"}, {}]>, <@mesh, [{}, {"b"}]>, <@mesh, [{"a"}, {"b"}]>] manual_axes={"a", "b"} (%shard: tensor<1x1xi32>) {
      %1 = stablehlo.negate %shard : tensor<1x1xi32>
      %2 = stablehlo.negate %1 : tensor<1x1xi32>
      %3 = "stablehlo.all_reduce"(%2) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
      ^bb0(%a: tensor<i32>, %b: tensor<i32>):
        %sum = stablehlo.add %a, %b : tensor<i32>
        stablehlo.return %sum : tensor<i32>
      }) : (tensor<1x1xi32>) -> tensor<1x1xi32>
      %4 = "stablehlo.all_reduce"(%shard) <{channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>, replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
      ^bb0(%a: tensor<i32>, %b: tensor<i32>):
        %sum = stablehlo.add %a, %b : tensor<i32>
        stablehlo.return %sum : tensor<i32>
      }) : (tensor<1x1xi32>) -> tensor<1x1xi32>
      %5 = "stablehlo.all_reduce"(%shard) <{channel_handle = #stablehlo.channel_handle<handle = 3, type = 1>, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "a">]>, use_global_device_ids}> ({
      ^bb0(%a: tensor<i32>, %b: tensor<i32>):
        %sum = stablehlo.add %a, %b : tensor<i32>
        stablehlo.return %sum : tensor<i32>
      }) : (tensor<1x1xi32>) -> tensor<1x1xi32>
      %6 = stablehlo.add %3, %4 : tensor<1x1xi32>
      %7 = "stablehlo.collective_permute"(%shard) <{channel_handle = #stablehlo.channel_handle<handle = 4, type = 1>, source_target_pairs = dense<[[0, 1], [1, 2], [2, 3]]> : tensor<3x2xi64>}> : (tensor<1x1xi32>) -> tensor<1x1xi32>
      sdy.return %6, %5, %7 : tensor<1x1xi32>, tensor<1x1xi32>, tensor<1x1xi32>
    } : (tensor<2x2xi32>) -> (tensor<2x1xi32>, tensor<1x2xi32>, tensor<2x2xi32>)
    return %0#0, %0#1, %0#2 : tensor<2x1xi32>, tensor<1x2xi32>, tensor<2x2xi32>
  }
}
