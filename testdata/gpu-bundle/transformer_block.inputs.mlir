// Scales the weights of transformer_block.gpu.mlir to a trained model's. With larger ones its softmax picks one key,
// and a single rounding can change which.
!v = tensor<2048xbf16>
func.func @main(
    %arg0: !v, %arg1: tensor<8192x2048xbf16>, %arg2: !v, %arg3: !v,
    %arg4: !v, %arg5: !v, %arg6: !v, %arg7: tensor<2048x2048xbf16>,
    %arg8: tensor<6144xbf16>, %arg9: tensor<2048x6144xbf16>, %arg10: tensor<8192xbf16>, %arg11: tensor<2048x8192xbf16>,
    %arg12: tensor<8x1024x2048xbf16>
) -> (
    !v, tensor<8192x2048xbf16>, !v, !v,
    !v, !v, !v, tensor<2048x2048xbf16>,
    tensor<6144xbf16>, tensor<2048x6144xbf16>, tensor<8192xbf16>, tensor<2048x8192xbf16>,
    tensor<8x1024x2048xbf16>
) {
  %scale1 = stablehlo.constant dense<0.0625> : tensor<8192x2048xbf16>
  %weight1 = stablehlo.multiply %arg1, %scale1 : tensor<8192x2048xbf16>
  %scale7 = stablehlo.constant dense<0.0625> : tensor<2048x2048xbf16>
  %weight7 = stablehlo.multiply %arg7, %scale7 : tensor<2048x2048xbf16>
  %scale9 = stablehlo.constant dense<0.0625> : tensor<2048x6144xbf16>
  %weight9 = stablehlo.multiply %arg9, %scale9 : tensor<2048x6144xbf16>
  %scale11 = stablehlo.constant dense<0.0625> : tensor<2048x8192xbf16>
  %weight11 = stablehlo.multiply %arg11, %scale11 : tensor<2048x8192xbf16>
  return %arg0, %weight1, %arg2, %arg3, %arg4, %arg5, %arg6, %weight7, %arg8, %weight9, %arg10, %weight11, %arg12 :
    !v, tensor<8192x2048xbf16>, !v, !v,
    !v, !v, !v, tensor<2048x2048xbf16>,
    tensor<6144xbf16>, tensor<2048x6144xbf16>, tensor<8192xbf16>, tensor<2048x8192xbf16>,
    tensor<8x1024x2048xbf16>
}
