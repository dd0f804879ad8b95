load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = ["//core/math/goppa:__pkg__"])

cc_library(
    name = "tables",
    hdrs = ["kernels.h"],
    deps = [
        "//core/base:bytes",
        "//core/math/goppa:fft_plan",
        "//core/math/goppa:params",
        "//core/simd:dispatch",
    ],
)

# The bitsliced field and Berlekamp-Massey, for other kernels.
cc_library(
    name = "field",
    textual_hdrs = [
        "batch_locator.h",
        "factor.h",
        "field.h",
    ],
    visibility = ["//study:__subpackages__"],
    deps = [
        "//core/base:constant_time",
        "//core/math/goppa:params",
        "//core/simd/kernels:lanes",
    ],
)

# One library per source, so that they compile side by side.
[
    kernel_library(
        name = name,
        srcs = [
            name + ".cc",
            "field.h",
        ] + headers,
        # Portable code has 256-bit vectors too, but passes none between files.
        copts = ["-Wno-psabi"],
        narrow = None if name == "setup" else "avx512",
        deps = [
            ":tables",
            "//core/base:constant_time",
            "//core/base:secret",
            "//core/base:stage_timer",
            "//core/math/goppa:fft_plan",
            "//core/simd/kernels:lanes",
        ],
    )
    for name, headers in {
        "batch": glob(["batch_*.h"]) + [
            "constant_multiplier.h",
            "factor.h",
            "public_index.h",
            "strip.h",
            "word_bits.h",
        ],
        "setup": [
            "bit_matrix.h",
            "semi_systematic.h",
        ],
        "single": glob(["single_*.h"]) + ["word_bits.h"],
    }.items()
]

cc_library(
    name = "encoder_table",
    hdrs = ["encoder.h"],
    deps = [
        "//core/base:bytes",
        "//core/math/goppa:params",
        "//core/simd:dispatch",
    ],
)

kernel_library(
    name = "encoder",
    srcs = ["encoder.cc"],
    copts = ["-Wno-psabi"],
    deps = [
        ":encoder_table",
        "//core/base:secret",
        "//core/simd/kernels:lanes",
    ],
)
