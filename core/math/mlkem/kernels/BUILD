load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = ["//core/math/mlkem:__pkg__"])

cc_library(
    name = "tables",
    hdrs = ["kernels.h"],
    deps = [
        "//core/math/mlkem:params",
        "//core/simd:dispatch",
    ],
)

kernel_library(
    name = "kernels",
    srcs = [
        "coding.h",
        "field.h",
        "kernels.cc",
        "ntt.h",
        "uniform.h",
    ],
    deps = [
        ":tables",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/simd/kernels:shorts",
    ],
)
