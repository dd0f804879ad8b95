"""Builds one kernel source once per instruction set. See core/simd/dispatch.h."""

_AVX2 = ["-mavx2", "-mbmi", "-mbmi2", "-mpclmul", "-mpopcnt"]
_AVX512 = _AVX2 + ["-mavx512f", "-mavx512vl", "-mavx512bw", "-mavx512dq"]

# These flags and Supported() in core/simd/isa.cc list the same CPU features.
_X86_TARGETS = {
    "avx2": _AVX2,
    "avx512": _AVX512,
    "avx512_gfni": _AVX512 + [
        "-mavx512ifma",
        "-mavx512vbmi",
        "-mavx512vbmi2",
        "-mavx512vpopcntdq",
        "-mgfni",
        "-mvpclmulqdq",
    ],
}

def _on_x86(items):
    return select({
        "//bazel:x86_64": items,
        "//bazel:x86_64_to_aarch64": [],
        "//conditions:default": [],
    })

def kernel_library(name, srcs, deps = [], copts = [], **kwargs):
    """A library that holds `srcs` compiled for every instruction set, and its symbol test.

    Kernels are optimised in every build mode: otherwise they would leave inline functions
    of the standard library, with vector instructions in them, for the linker to pick.

    Args:
      name: The library. `NAME_TARGET` is its part for one instruction set.
      srcs: Sources and private headers, all inside namespace PQBATCH_TARGET.
      deps: Libraries. Other kernel libraries may be among them.
      copts: More compiler flags.
      **kwargs: Passed to the library `name`.
    """
    if not native.package_name().endswith("/kernels"):
        fail("per-target code lives in a folder named kernels/; move %s to one" % name)
    for target, flags in dict(_X86_TARGETS, portable = []).items():
        native.cc_library(
            name = name + "_" + target,
            srcs = srcs,
            copts = ["-O2"] + flags + copts,
            linkstatic = True,
            local_defines = ["PQBATCH_TARGET=" + target],
            tags = ["manual"],
            visibility = ["//visibility:private"],
            deps = deps + ["//core/simd:dispatch"],
        )
    x86_parts = [":%s_%s" % (name, target) for target in _X86_TARGETS]
    native.cc_library(
        name = name,
        deps = [":%s_portable" % name] + _on_x86(x86_parts),
        **kwargs
    )
    native.filegroup(
        name = name + "_archives",
        srcs = x86_parts,
        tags = ["manual"],
    )
    native.sh_test(
        name = name + "_symbols_test",
        size = "small",
        srcs = ["//bazel:kernel_symbols_test.sh"],
        args = ["$(locations :%s_archives)" % name],
        data = [":%s_archives" % name],
        tags = ["x86_64"],
    )
