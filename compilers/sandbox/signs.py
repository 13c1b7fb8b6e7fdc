"""The error texts which show that the machine or the user's file is at fault, not the compiler."""

import re

USERS_FAULT = "BadFunction: "  # how the failure starts if a function file is at fault

# One of these in the first line of an exception shows that the machine lacks something.
BROKEN_SETUP = (
    "BadProgram",
    "InvalidCxxCompiler",
    "requires a C++ compiler",
    "No space left on device",
    "Torch not compiled with CUDA",
    "Found no NVIDIA driver",
    "No CUDA GPUs are available",
    "Unable to initialize backend",
    "Device API cuda is not enabled",
    "CUDA driver version is insufficient",
    "no CUDA-capable device",
    "Cannot find CUDA",
    "Can not find nvcc compiler",
    "Can not find g++ compiler",
    "Cannot find a working triton installation",
    "too old to be supported by the triton",
)

GPU_IS_FULL = re.compile(
    r"OutOfMemory|OUT_OF_MEMORY|RESOURCE_EXHAUSTED|cudaErrorMemoryAllocation|ALLOC_FAILED|"
    r"Failed to allocate memory|CUDA\b.{0,40}out of memory|Can not allocate .* from cuda",
    re.IGNORECASE,
)

# The compiler has written a kernel that needs more shared memory or registers than the card has.
KERNEL_IS_TOO_LARGE = re.compile(r"out of resource:|[Ss]hared memory (size )?limit|ptxas")

# After one of these, every later call in the process fails as well.
POISONED = re.compile(
    r"CUDA error|CUDA failure|CUDA_ERROR|CUDAError|cudaError|CU(BLAS|DNN)_STATUS|Cuda Runtime|"
    r"illegal (memory access|instruction)|device-side assert|misaligned address|launch failure"
)
