"""Torch spellings of the normalizations."""

from compilers.inductor.elementwise import TORCH
from compilers.spelling import Site, call

TORCH.templates(
    LpNormalization="{0} / torch.linalg.vector_norm({0}, {p}, {axis}, keepdim=True)",
)


@TORCH.of("BatchNormalization")
def batch_norm(site: Site) -> str:
    if len({type_.dtype for type_ in site.types if type_}) > 1:
        site.decline("torch wants one dtype throughout")
    if not site.type_of(1).size:
        site.decline("torch wants a channel")
    x, scale, bias, mean, variance = site.args
    return call("F.batch_norm", x, mean, variance, scale, bias, eps=site["epsilon"])


@TORCH.of("GroupNormalization", "InstanceNormalization")
def group_norm(site: Site) -> str:
    """F.group_norm refuses groups of one element, for the sake of training."""
    groups = site.attrs.get("num_groups", site.type.shape[1])
    return call("torch.group_norm", site.x, groups, *site.args[1:], site["epsilon"])


@TORCH.of("LayerNormalization")
def layer_norm(site: Site) -> str:
    x, shape = site.x, site.type.shape[site["axis"] :]
    if all(type_ is None or type_.shape == shape for type_ in site.types[1:]):
        result = call("F.layer_norm", x, shape, *site.args[1:], eps=site["epsilon"])
    else:
        result = f"F.layer_norm({x}, {shape}, eps={site['epsilon']}) * {site.arg(1)}"
        result += f" + {site.arg(2)}" if site.arg(2) else ""
    axes = tuple(range(-len(shape), 0))
    variance = f"{x}.float().var({axes}, correction=0, keepdim=True)"
    return site.first(
        result, f"{x}.float().mean({axes}, True)", f"({variance} + {site['epsilon']}).rsqrt()"
    )


@TORCH.of("RMSNormalization")
def rms_norm(site: Site) -> str:
    shape = site.type.shape[site["axis"] :]
    return f"F.rms_norm({site.x}, {shape}, eps={site['epsilon']}) * {site.arg(1)}"


@TORCH.of("LRN")
def local_response_norm(site: Site) -> str:
    if site["size"] % 2 == 0:
        site.decline("torch centres an even window the other way")
    return call(
        "F.local_response_norm", site.x, *(site[key] for key in ("size", "alpha", "beta", "bias"))
    )
