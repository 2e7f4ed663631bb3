"""From PyTorch to ONNX, verified on decoded keypoints."""

import io

import onnx
import torch

from mmposemask.errors import InputError
from mmposemask.inference.deploy.onnx_model import INPUT, OUTPUT, OnnxModel, from_proto
from mmposemask.inference.deploy.quiet import without_commentary
from mmposemask.inference.deploy.runtime import OpenVinoNetwork
from mmposemask.inference.torch_network import CropModel
from mmposemask.synthetic import render_frame

_PIXELS, _SHARE = 0.1, 0.95  # of the model's input; a few peaks may be tied
_PEOPLE = 3
# From this release, PyTorch exports with `torch.export` rather than by tracing. Environments with
# the compiled mmcv have an older one.
_NEW_EXPORTER = "2.9"


def to_onnx(model: CropModel, source: str) -> OnnxModel:
    """Refused unless OpenVINO and our decoding find the joints that PyTorch and mmpose's do."""
    usage = model.usage
    if usage.codec is None:
        raise InputError(
            f"{source}: only MSRA, DARK and UDP heatmap models go into ONNX or int8; "
            "run this one from its checkpoint, in another --precision"
        )
    if sum(p.nbytes for p in model.parameters()) >= onnx.checker.MAXIMUM_PROTOBUF:
        raise InputError(
            f"{source}: is over the 2 GB that an ONNX file holds; "
            "run it from its checkpoint, in another --precision than int8"
        )
    room = render_frame(0, size=(640, 360), people=2 * _PEOPLE)
    crops = usage.cropping.cut(room.image, usage.cropping.windows(room.labels.boxes[:_PEOPLE]))
    with torch.no_grad():
        expected, scores = model.eval().stock_joints(crops)
    exported = from_proto(_traced(model, crops, source), usage, source, int8=False)
    found, _ = OpenVinoNetwork(exported, "fp32")(crops)
    # The surer half: a joint that is out of sight has no peak, and any rounding moves it anywhere.
    apart = (found - expected).norm(dim=-1)[scores >= scores.median()]
    share = float((apart <= _PIXELS).sum() / max(1, len(apart)))  # NaN leaves none
    if share < _SHARE:
        raise InputError(
            f"{source}: in ONNX, only {share:.0%} of its joints are within {_PIXELS} px of "
            "PyTorch's; run it from its checkpoint, in another --precision than int8"
        )
    return exported


@without_commentary()
def _traced(model: CropModel, crops: torch.Tensor, source: str) -> onnx.ModelProto:
    export = _with_torch_export if torch.__version__ >= _NEW_EXPORTER else _with_tracing
    try:
        proto = export(model, crops)
    except torch.onnx.OnnxExporterError as error:
        reason = str(error.__cause__ or error).strip().splitlines()[0]
        raise InputError(
            f"{source}: PyTorch cannot export it ({reason}); run it from its checkpoint"
        ) from error
    graph = proto.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        del part.metadata_props[:]  # stack traces, with this computer's paths
    return proto


def _with_torch_export(model: CropModel, crops: torch.Tensor) -> onnx.ModelProto:
    program = torch.onnx.export(
        model,
        (crops,),
        input_names=[INPUT],
        output_names=[OUTPUT],
        dynamic_shapes=[{0: torch.export.Dim("people")}],
        opset_version=18,
    )
    assert program
    return program.model_proto


def _with_tracing(model: CropModel, crops: torch.Tensor) -> onnx.ModelProto:
    file = io.BytesIO()
    torch.onnx.export(
        model,
        (crops,),
        file,  # type: ignore[arg-type]
        input_names=[INPUT],
        output_names=[OUTPUT],
        dynamic_axes={name: {0: "people"} for name in (INPUT, OUTPUT)},
        opset_version=17,
    )
    return onnx.load_model_from_string(file.getvalue())
