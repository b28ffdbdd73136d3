// trap: the shape of an rbg key's bits is an operand of a custom call.
// input: dense<[0, 1, 2, 3]> : tensor<4xui32>
// input: dense<[[1.0, 4.0, 2.0], [8.0, -3.0, 5.0]]> : tensor<2x3xf32>
// expect: dense<[0, 1, 4, 3]> : tensor<4xui32>
// expect: dense<[[895509795, 3230209149, 3834998268], [2007387529, 550253412, 3629164905]]> : tensor<2x3xui32>
module @jit__lambda attributes {jax.uses_shape_polymorphism = true, mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<4xui32>, %arg1: tensor<?x3xf32>) -> (tensor<4xui32> {jax.result_info = "result[0]"}, tensor<?x3xui32> {jax.result_info = "result[1]"}) {
    %c = stablehlo.constant dense<1> : tensor<i64>
    %0 = stablehlo.get_dimension_size %arg1, dim = 0 : (tensor<?x3xf32>) -> tensor<i32>
    %1 = stablehlo.convert %0 : (tensor<i32>) -> tensor<i64>
    %2 = stablehlo.compare GE, %1, %c, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    stablehlo.custom_call @shape_assertion(%2, %1) {api_version = 2 : i32, error_message = "Input shapes do not match the polymorphic shapes specification. Expected value >= 1 for dimension variable 'b'. Using the following polymorphic shapes specifications: args[1].shape = (b, 3). Obtained dimension variables: 'b' = {0} from specification 'b' for dimension args[1].shape[0] (= {0}), . Please see https://docs.jax.dev/en/latest/501/shape-polymorphism.html#shape-assertion-errors for more details.", has_side_effect = true} : (tensor<i1>, tensor<i64>) -> ()
    %3:2 = call @_wrapped_jax_export_main(%1, %arg0, %arg1) : (tensor<i64>, tensor<4xui32>, tensor<?x3xf32>) -> (tensor<4xui32>, tensor<?x3xui32>)
    return %3#0, %3#1 : tensor<4xui32>, tensor<?x3xui32>
  }
  func.func private @_wrapped_jax_export_main(%arg0: tensor<i64> {jax.global_constant = "b"}, %arg1: tensor<4xui32>, %arg2: tensor<?x3xf32>) -> (tensor<4xui32> {jax.result_info = "result[0]"}, tensor<?x3xui32> {jax.result_info = "result[1]"}) {
    %c = stablehlo.constant dense<3> : tensor<1xi32>
    %0 = stablehlo.reshape %arg1 : (tensor<4xui32>) -> tensor<2x2xui32>
    %1 = stablehlo.bitcast_convert %0 : (tensor<2x2xui32>) -> tensor<2xui64>
    %2 = stablehlo.convert %arg0 : (tensor<i64>) -> tensor<i32>
    %3 = stablehlo.reshape %2 : (tensor<i32>) -> tensor<1xi32>
    %4 = stablehlo.concatenate %3, %c, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
    %5:2 = stablehlo.custom_call @stablehlo.dynamic_rng_bit_generator(%1, %4) {api_version = 2 : i32, rng_algorithm = #stablehlo<rng_algorithm DEFAULT>} : (tensor<2xui64>, tensor<2xi32>) -> (tensor<2xui64>, tensor<?x3xui32>)
    %6 = stablehlo.bitcast_convert %5#0 : (tensor<2xui64>) -> tensor<2x2xui32>
    %7 = stablehlo.reshape %6 : (tensor<2x2xui32>) -> tensor<4xui32>
    return %7, %5#1 : tensor<4xui32>, tensor<?x3xui32>
  }
}
