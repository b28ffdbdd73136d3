// trap: shapes broadcast from their last axes, and either side may have the 1.
// input: dense<[[10.0], [20.0]]> : tensor<2x1xf32>
// input: dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
// expect: dense<[[11.0, 12.0, 13.0], [21.0, 22.0, 23.0]]> : tensor<2x3xf32>
// expect: dense<6> : tensor<i64>
!m = tensor<?x?xf32>
func.func @main(%x: !m, %y: tensor<?xf32>) -> (!m, index) {
  %a = shape.shape_of %x : !m -> tensor<2xindex>
  %b = shape.shape_of %y : tensor<?xf32> -> tensor<1xindex>
  %fits = shape.cstr_broadcastable %a, %b : tensor<2xindex>, tensor<1xindex>
  %0:2 = shape.assuming %fits -> (!m, index) {
    %any = shape.broadcast %a, %b : tensor<2xindex>, tensor<1xindex> -> tensor<?xindex>
    %shape = tensor.cast %any : tensor<?xindex> to tensor<2xindex>
    %wide_x = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [0, 1] : (!m, tensor<2xindex>) -> !m
    %wide_y = stablehlo.dynamic_broadcast_in_dim %y, %shape, dims = [1] : (tensor<?xf32>, tensor<2xindex>) -> !m
    %sum = stablehlo.add %wide_x, %wide_y : !m
    %count = shape.num_elements %any : tensor<?xindex> -> index
    shape.assuming_yield %sum, %count : !m, index
  }
  return %0#0, %0#1 : !m, index
}
