"""Torch spellings of the normalizations."""

from tensorhunt.compilers.inductor.emitter import TORCH
from tensorhunt.compilers.spelling import Site, call

TORCH.add(LpNormalization="{0} / torch.linalg.vector_norm({0}, {p}, {axis}, keepdim=True)")


@TORCH.spells("BatchNormalization")
def batch_norm(site: Site) -> str:
    if len({type_.dtype for type_ in site.types if type_}) > 1:
        site.decline("torch needs the same dtype for all operands")
    if not site.type_of(1).size:
        site.decline("torch needs at least one channel")
    x, scale, bias, mean, variance = site.args
    return call("F.batch_norm", x, mean, variance, scale, bias, eps=site["epsilon"])


@TORCH.spells("GroupNormalization", "InstanceNormalization")
def group_norm(site: Site) -> str:
    """Call torch.group_norm, because F.group_norm refuses groups of one element."""
    groups = site.attrs.get("num_groups", site.type.shape[1])
    return call("torch.group_norm", site.x, groups, *site.args[1:], site["epsilon"])


@TORCH.spells("LayerNormalization")
def layer_norm(site: Site) -> str:
    x, shape = site.x, site.type.shape[site["axis"] :]
    if all(type_ is None or type_.shape == shape for type_ in site.types[1:]):
        result = call("F.layer_norm", x, shape, *site.args[1:], eps=site["epsilon"])
    else:
        result = f"F.layer_norm({x}, {shape}, eps={site['epsilon']}) * {site.arg(1)}"
        result += f" + {site.arg(2)}" if site.arg(2) else ""
    axes = tuple(range(-len(shape), 0))
    variance = f"{x}.float().var({axes}, correction=0, keepdim=True)"
    inverse = f"({variance} + {site['epsilon']}).rsqrt()"
    return site.outputs(result, f"{x}.float().mean({axes}, True)", inverse)


@TORCH.spells("RMSNormalization")
def rms_norm(site: Site) -> str:
    shape = site.type.shape[site["axis"] :]
    return f"F.rms_norm({site.x}, {shape}, eps={site['epsilon']}) * {site.arg(1)}"


@TORCH.spells("LRN")
def local_response_norm(site: Site) -> str:
    if site["size"] % 2 == 0:
        site.decline("torch centres an even window the other way")
    settings = (site[key] for key in ("size", "alpha", "beta", "bias"))
    return call("F.local_response_norm", site.x, *settings)
