module attributes {a.bits = dense<"0x010001"> : tensor<3xui1>, a.layouts = [affine_set<(d0) : (d0 >= 0, d0 == 0)>, affine_map<(d0, d1) -> (d1, d0)>, strided<[1, ?], offset: 3>, memref<2xf32, 3>, vector<[2]x3xf32>], a.others = [@a::@b, 1 : si8, array<f32: 1.0>, array<i1: true>, unit, (i32) -> ((f32) -> f32)]} {
  sdy.mesh @mesh = <["x"=4, "y"=2]>
  func.func @main(%arg0: tensor<8x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x":(1)2, ?}p1, {}], replicated={"y"}>}) -> (tensor<8x2xf32>, tensor<2xi32>) {
    %c = stablehlo.constant dense_resource<weights> : tensor<2xi32>
    %0 = sdy.sharding_constraint %arg0 <@mesh, [{"x"}, {?}]> : tensor<8x4xf32>
    %1 = stablehlo.custom_call @scale(%0) {api_version = 4 : i32, backend_config = {by = 2.0 : f32}, sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, j]) {i=8, j=4} need_replication={j}, custom>} : (tensor<8x4xf32>) -> tensor<8x4xf32>
    %2 = sdy.manual_computation(%1) in_shardings=[<@mesh, [{"x"}, {}]>] out_shardings=[<@mesh, [{"x"}, {}]>] manual_axes={"x"} (%part: tensor<2x4xf32>) {
      %4 = chlo.erf %part : tensor<2x4xf32> -> tensor<2x4xf32>
      %5 = stablehlo.negate %4 : tensor<2x4xf32>
      sdy.return %5 : tensor<2x4xf32>
    } : (tensor<8x4xf32>) -> tensor<8x4xf32>
    %values, %indices = chlo.top_k(%2, k = 2) : tensor<8x4xf32> -> (tensor<8x2xf32>, tensor<8x2xi32>)
    %3 = tensor.extract_slice %2[0, 1] [8, 2] [1, 1] : tensor<8x4xf32> to tensor<8x2xf32>
    %6 = "vendor.mix"(%values, %3) <{parts = 2 : i64}> {tag = #vendor.url<http://a>} : (tensor<8x2xf32>, tensor<8x2xf32>) -> tensor<8x2xf32>
    return %6, %c : tensor<8x2xf32>, tensor<2xi32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x400000000700000009000000"
    }
  }
#-}
