load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = ["//core/math:__subpackages__"])

cc_library(
    name = "tables",
    hdrs = ["kernels.h"],
    deps = [
        "//core/base:bytes",
        "//core/simd:dispatch",
    ],
)

# For the kernels of families that compute in this ring.
cc_library(
    name = "walker",
    textual_hdrs = [
        "shifter.h",
        "vectors.h",
        "walker.h",
    ],
    deps = [
        ":tables",
        "//core/base:constant_time",
        "//core/simd/kernels:lanes",
    ],
)

kernel_library(
    name = "kernels",
    srcs = [
        "carryless.h",
        "expand.cc",
        "fixed_product.cc",
        "karatsuba.h",
        "kernels.cc",
        "multiply.cc",
        "sample.cc",
        "square.cc",
        "target.h",
        "toeplitz.h",
        "walk.cc",
        "weight.cc",
    ],
    deps = [
        ":tables",
        ":walker",
        "//core/base:constant_time",
        "//core/simd/kernels:lanes",
    ],
)
