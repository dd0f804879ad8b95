load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = ["//core/math/polymul:__pkg__"])

cc_library(
    name = "tables",
    hdrs = ["kernels.h"],
    deps = ["//core/simd:dispatch"],
)

kernel_library(
    name = "kernels",
    srcs = [
        "arithmetic.h",
        "divsteps.h",
        "leaves.h",
        "multiply.cc",
        "toeplitz.h",
    ],
    deps = [
        ":tables",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:secret",
        "//core/simd/kernels:shorts",
    ],
)
