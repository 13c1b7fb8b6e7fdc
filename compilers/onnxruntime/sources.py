"""Name the file in ONNX Runtime's repository that holds one of its graph optimizers."""

import re

_FOLDER = "onnxruntime/core/optimizer"
# Of these, the file's name is the optimizer's in lower case, with underscores between the words.
_REGULAR = (
    *("UnsqueezeElimination", "ExpandElimination", "CastElimination", "CastChainElimination"),
    *("PreShapeNodeElimination", "NoopElimination", "DivMulFusion", "GemmSumFusion", "GeluFusion"),
    *("GemmTransposeFusion", "NotWhereFusion", "ConvAddFusion", "ConvMulFusion", "ReshapeFusion"),
    *("LabelEncoderFusion", "ConstantSharing", "CommonSubexpressionElimination", "ConstantFolding"),
    *("GemmActivationFusion", "ConvActivationFusion", "LayerNormFusion", "AttentionFusion"),
    *("BiasGeluFusion", "SkipLayerNormFusion", "FastGeluFusion", "QuickGeluFusion"),
    *("NchwcTransformer", "NhwcTransformer", "MatmulTransposeFusion", "BiasSoftmaxFusion"),
)
_FILES = {
    **{name: re.sub(r"\B(?=[A-Z])", "_", name).lower() for name in _REGULAR},
    "EliminateIdentity": "identity_elimination",
    "EliminateSlice": "slice_elimination",
    "EliminateDropout": "dropout_elimination",
    "FuseReluClip": "relu_clip_fusion",
    "ConvBNFusion": "conv_bn_fusion",
    "Pad_Fusion": "pad_fusion",
    "MatMul_BatchNormalization_Fusion": "matmul_bn_fusion",
    "MatMulAddFusion": "matmul_add_fusion",
    "MatMulScaleFusion": "matmul_scale_fusion",
    "MatMulIntegerToFloatFusion": "matmul_integer_to_float",
    "SimplifiedLayerNormFusion": "layer_norm_fusion",
    "GatherToSliceFusion": "gather_fusion",
    "ConvAddActivationFusion": "conv_add_act_fusion",
    "DoubleQDQPairsRemover": "double_qdq_pairs_remover",
    "TransposeOptimizer": "transpose_optimization/onnx_transpose_optimization",
    "ClipQuantRewrite": "qdq_transformer/clip_quantizelinear",
    "ReluQuantRewrite": "qdq_transformer/relu_quantizelinear",
    "QDQPropagationTransformer": "qdq_transformer/qdq_propagation",
    "QDQS8ToU8Transformer": "qdq_transformer/qdq_s8_to_u8",
}


def file_of_optimizer(name: str) -> str:
    return f"{_FOLDER}/{_FILES[name]}.cc" if name in _FILES else ""
